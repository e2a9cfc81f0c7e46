# The aggregator under the Flink Kubernetes Operator. An example: it has NOT been run. See docs/upgrades.md.
#
# The image is flink:2.3-java21 with eventd-aggregator.jar copied to /opt/eventd/. The ConfigMap holds the pipeline
# file, and the Secret the variables that the file names. Run `eventd projector` as a Deployment beside it.
apiVersion: flink.apache.org/v1beta1
kind: FlinkDeployment
metadata:
  name: eventd
spec:
  image: eventd-flink:0.1.0
  flinkVersion: v2_3
  serviceAccount: flink
  flinkConfiguration:
    taskmanager.numberOfTaskSlots: "2"
    execution.checkpointing.dir: file:///state/checkpoints
    execution.checkpointing.savepoint-dir: file:///state/savepoints
    high-availability.type: kubernetes
    high-availability.storageDir: file:///state/ha
    # A changed file is planned from a savepoint, so the operator must not fall back to the last checkpoint.
    kubernetes.operator.job.upgrade.last-state-fallback.enabled: "false"
  jobManager:
    resource: {cpu: 0.5, memory: 1536m}
  taskManager:
    resource: {cpu: 2, memory: 3072m}
  podTemplate:
    spec:
      securityContext: {fsGroup: 9999}
      containers:
        - name: flink-main-container
          envFrom:
            - secretRef: {name: eventd}
          volumeMounts:
            - {name: pipeline, mountPath: /etc/eventd, readOnly: true}
            - {name: state, mountPath: /state}
      volumes:
        - name: pipeline
          configMap: {name: eventd}
        - name: state
          # ReadWriteMany: every pod sees it.
          persistentVolumeClaim: {claimName: eventd-state}
  job:
    jarURI: local:///opt/eventd/eventd-aggregator.jar
    args: [/etc/eventd/eventd.yaml]
    parallelism: 2
    upgradeMode: savepoint
  # Raise this after editing the ConfigMap.
  restartNonce: 1
