package io.eventd.chaos.cluster;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A cluster's JobManagers, of which all but one stand by. */
final class JobManagerGroup {
    private static final String ELECTED_MESSAGE = "This JobManager is the leader.";

    record Member(ServiceProcess process, FlinkRestClient flink, HealthClient health) {}

    private final List<Member> members = new ArrayList<>();
    /** The number of elections in each process's log when it was last read, by instance id. */
    private final Map<String, Long> electionCounts = new HashMap<>();

    private int leaderIndex;

    void add(Member member) {
        members.add(member);
    }

    Stream<ServiceProcess> streamProcesses() {
        return members.stream().map(Member::process);
    }

    /** Returns the member that has most recently logged its election. A frozen leader cannot log that it has lost. */
    synchronized Member getLeader() {
        for (int index = 0; members.size() > 1 && index < members.size(); index++) {
            ServiceProcess process = members.get(index).process();
            long count = process.readOutput()
                    .lines()
                    .filter(line -> line.contains(ELECTED_MESSAGE))
                    .count();
            if (count > electionCounts.getOrDefault(process.getInstanceId(), 0L)) {
                electionCounts.put(process.getInstanceId(), count);
                leaderIndex = index;
            }
        }
        return members.get(leaderIndex);
    }
}
