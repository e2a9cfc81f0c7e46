package io.eventd.chaos.cluster;

import io.eventd.core.config.Pipeline;
import io.eventd.embedded.Ports;
import io.eventd.kafka.TopicAdmin;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A JobManager, two TaskManagers, two projectors, Kafka and Redis, each a process, with their files in one directory.
 */
public final class ChaosCluster implements AutoCloseable {
    /** A process that does not respond within this time counts as unresponsive. */
    public static final Duration PROBE_TIMEOUT = Duration.ofSeconds(1);

    private static final int INPUT_PARTITIONS = 3;

    /** Seven processes share one machine and most are short-lived, so the optimizing compiler costs more than it saves. */
    private static final List<String> JVM_OPTIONS = List.of("-Xmx1g", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1");

    private final Path directory;
    private final ServiceCommandFactory commandFactory;

    private final ProxiedBroker kafka;
    private final ProxiedRedis redis;
    private final SchemaRegistryStub registry = new SchemaRegistryStub();
    private final WebhookReceiver webhook = new WebhookReceiver();
    private final Pipeline pipeline;
    private final Map<String, String> flinkOptions = new HashMap<>();
    private final JobManagerGroup jobManagers = new JobManagerGroup();
    private final List<ServiceProcess> taskManagers;
    private final List<ServiceProcess> projectors;
    private final List<ServiceProcess> commands = new ArrayList<>();
    private IsolatedPipelineConfig pipelineConfig;
    /** Empty without high availability. */
    private Map<String, String> highAvailabilityOptions = Map.of();

    private int upgradeCount;

    /** Short, so that a fault can wait for it to expire. */
    private Duration transactionTimeout = Duration.ofSeconds(10);

    /**
     * Starts Kafka, Redis and the schema registry, and creates the topics.
     *
     * @param pipelineFileName the path of the file that {@code pipelineYaml} is from; its addresses are ignored
     */
    public ChaosCluster(
            String pipelineYaml, String pipelineFileName, ServiceCommandFactory commandFactory, Path directory) {
        this.directory = directory;
        this.commandFactory = commandFactory;
        pipelineConfig = IsolatedPipelineConfig.create(
                pipelineYaml, pipelineFileName, registry.getUrl(), webhook.getUrl(), directory.resolve("schemas"));
        redis = new ProxiedRedis(directory.resolve("redis"));
        kafka = new ProxiedBroker(directory.resolve("kafka"));
        pipeline = IsolatedPipelineConfig.parse(pipelineConfig.toYaml(
                kafka.getDirectAddress(), Map.of(), redis.getServer().getUri()));
        TopicAdmin.createInputTopics(pipeline, INPUT_PARTITIONS);
        TopicAdmin.createOrUpdateTopics(pipeline);

        flinkOptions.putAll(Map.of(
                "jobmanager.rpc.port", Integer.toString(Ports.allocateFreePort()),
                // By default the REST API caches its responses for three seconds.
                "web.refresh-interval", "1ms",
                "rest.cache.checkpoint-statistics.timeout", "1ms"));
        addJobManager("jobmanager");
        taskManagers = Stream.of("taskmanager-1", "taskmanager-2")
                .map(name -> new ServiceProcess(
                        name, commandFactory, JVM_OPTIONS, directory, id -> buildTaskManagerArguments(name, id)))
                .toList();
        projectors = Stream.of("projector-1", "projector-2")
                .map(name -> new ServiceProcess(
                        name,
                        commandFactory,
                        JVM_OPTIONS,
                        directory,
                        id -> List.of("projector", writePipelineFile(name, Map.of("client.id", id)))))
                .toList();
    }

    /**
     * Adds a standby JobManager, and gives each process its own data directory. It must precede {@link #startServices}.
     *
     * @param options the pipeline file's Flink options for ZooKeeper and S3
     */
    public void enableHighAvailability(Map<String, String> options) {
        highAvailabilityOptions = options;
        addJobManager("jobmanager-2");
    }

    private void addJobManager(String name) {
        FlinkRestClient flink = new FlinkRestClient();
        HealthClient health = new HealthClient();
        ServiceProcess process = new ServiceProcess(
                name,
                commandFactory,
                JVM_OPTIONS,
                directory,
                _ -> buildJobManagerArguments(name, flink.getPort(), health.getPort()));
        jobManagers.add(new JobManagerGroup.Member(process, flink, health));
    }

    public void startServices() {
        streamServices().forEach(ServiceProcess::start);
    }

    /** Returns the pipeline with addresses that bypass the proxies. */
    public Pipeline getPipeline() {
        return pipeline;
    }

    public ProxiedBroker getKafka() {
        return kafka;
    }

    public ProxiedRedis getRedis() {
        return redis;
    }

    public SchemaRegistryStub getRegistry() {
        return registry;
    }

    public WebhookReceiver getWebhook() {
        return webhook;
    }

    public FlinkRestClient getFlink() {
        return jobManagers.getLeader().flink();
    }

    /** Returns the leader. */
    public ServiceProcess getJobManager() {
        return jobManagers.getLeader().process();
    }

    public HealthClient getJobManagerHealth() {
        return jobManagers.getLeader().health();
    }

    public List<ServiceProcess> getTaskManagers() {
        return taskManagers;
    }

    public List<ServiceProcess> getProjectors() {
        return projectors;
    }

    /** Sets an option for the Flink processes that start from now on. */
    public void setFlinkOption(String name, String value) {
        flinkOptions.put(name, value);
    }

    public Duration getTransactionTimeout() {
        return transactionTimeout;
    }

    /** Takes effect when the JobManager next starts. */
    public void setTransactionTimeout(Duration timeout) {
        transactionTimeout = timeout;
    }

    /** Changes the semantics of {@code metric} in the pipeline files that are written from now on. */
    public void reviseMetric(String metric) {
        pipelineConfig = pipelineConfig.withRevision(metric, commands.size());
    }

    /** Starts {@code eventd upgrade} with {@code parallelism}, and with a changed connection setting that forces a new job. */
    public ServiceProcess startUpgrade(int parallelism) {
        upgradeCount++;
        // A JobManager that restarts with another file would replace the job.
        pipelineConfig = pipelineConfig.withParallelism(parallelism);
        return startCommand("upgrade", List.of());
    }

    /** Starts {@code eventd backfill} for all the windows of {@code metrics}. */
    public ServiceProcess startBackfill(List<String> metrics) {
        List<String> arguments = new ArrayList<>(List.of("--from", Instant.EPOCH.toString()));
        arguments.addAll(metrics);
        return startCommand("backfill", arguments);
    }

    /** Starts {@code eventd replay} with a file of corrected dead letters. */
    public ServiceProcess startReplay(List<String> lines) {
        try {
            Path file = Files.write(Files.createTempFile(directory, "corrections", ".jsonl"), lines);
            return startCommand("replay", List.of(file.toString()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private ServiceProcess startCommand(String command, List<String> arguments) {
        String name = command + "-" + (commands.size() + 1);
        Map<String, String> properties = Map.of(
                "transaction.timeout.ms",
                Long.toString(transactionTimeout.toMillis()),
                "metadata.max.age.ms",
                Integer.toString(60_000 + upgradeCount));
        ServiceProcess process = new ServiceProcess(
                name,
                commandFactory,
                JVM_OPTIONS,
                directory,
                _ -> Stream.concat(
                                Stream.of(
                                        command, writePipelineFile(name, properties), "--data", getDataDirectory(name)),
                                arguments.stream())
                        .toList());
        commands.add(process);
        process.start();
        return process;
    }

    /** Throws if a service has exited without being killed. */
    public void checkServicesAlive() {
        streamServices().forEach(ServiceProcess::checkAlive);
    }

    @Override
    public void close() {
        commands.forEach(ServiceProcess::kill);
        streamServices().forEach(ServiceProcess::kill);
        kafka.close();
        redis.close();
        registry.close();
        webhook.close();
    }

    private Stream<ServiceProcess> streamServices() {
        return Stream.of(jobManagers.streamProcesses().toList(), taskManagers, projectors)
                .flatMap(List::stream);
    }

    private List<String> buildJobManagerArguments(String name, int restPort, int metricsPort) {
        String timeout = Long.toString(transactionTimeout.toMillis());
        String file = writePipelineFile(name, Map.of("transaction.timeout.ms", timeout));
        Map<String, String> options = new HashMap<>(flinkOptions);
        options.put("rest.port", Integer.toString(restPort));
        options.put("rest.bind-port", Integer.toString(restPort));
        return buildArguments(
                options,
                "jobmanager",
                file,
                "--data",
                getDataDirectory(name),
                "--metrics-port",
                Integer.toString(metricsPort));
    }

    /** Each TaskManager has enough slots for the whole job, so the other one is a standby. */
    private List<String> buildTaskManagerArguments(String name, String id) {
        Map<String, String> options = new HashMap<>(pipeline.flink());
        options.putAll(flinkOptions);
        options.put("taskmanager.resource-id", id);
        options.put("taskmanager.numberOfTaskSlots", options.getOrDefault("parallelism.default", "2"));
        return buildArguments(
                options, "taskmanager", writePipelineFile(name, Map.of()), "--data", getDataDirectory(name));
    }

    private String getDataDirectory(String service) {
        return (highAvailabilityOptions.isEmpty() ? directory : directory.resolve(service))
                .resolve("state")
                .toString();
    }

    private static List<String> buildArguments(Map<String, String> options, String... leadingArguments) {
        List<String> arguments = new ArrayList<>(List.of(leadingArguments));
        options.forEach((name, value) -> arguments.addAll(List.of("-D", name + "=" + value)));
        return arguments;
    }

    /** Writes a service's pipeline file, with the addresses of the proxies, and returns its path. */
    private String writePipelineFile(String service, Map<String, String> kafkaProperties) {
        String text = pipelineConfig.toYaml(
                kafka.getProxy().getAddress(),
                kafkaProperties,
                "redis://" + redis.getProxy().getAddress(),
                highAvailabilityOptions);
        try {
            return Files.writeString(directory.resolve(service).resolve("pipeline.yaml"), text)
                    .toString();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
