package io.eventd.bench.environment;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** The resources that a process has used so far, as Linux reports them. All zeros once the process has exited. */
public record ProcessResourceUsage(double cpuSeconds, long residentBytes, long peakResidentBytes) {
    public static ProcessResourceUsage of(long pid) {
        Duration cpu = ProcessHandle.of(pid)
                .flatMap(process -> process.info().totalCpuDuration())
                .orElse(Duration.ZERO);
        try {
            String status = Files.readString(Path.of("/proc", Long.toString(pid), "status"));
            return new ProcessResourceUsage(
                    cpu.toNanos() / 1e9, parseBytes(status, "VmRSS:"), parseBytes(status, "VmHWM:"));
        } catch (IOException processExited) {
            return new ProcessResourceUsage(0, 0, 0);
        }
    }

    private static long parseBytes(String status, String name) {
        return status.lines()
                .filter(line -> line.startsWith(name))
                .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")) << 10)
                .sum();
    }
}
