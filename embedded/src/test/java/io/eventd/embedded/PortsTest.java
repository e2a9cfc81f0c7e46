package io.eventd.embedded;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PortsTest {
    @Test
    void otherProcessCannotReserveAllocatedPort(@TempDir Path directory) {
        int port = Ports.allocateFreePort();

        ChildProcess child = ChildProcess.startJava(
                ReservationMain.class.getName(), List.of(), List.of(Integer.toString(port)), directory.resolve("log"));

        assertThat(child.onExit().join()).isZero();
        assertThat(child.readLogTail()).endsWith("reserved=false");
        assertThat(Ports.isFree(port)).as("a server can bind the TCP port").isTrue();
    }

    static final class ReservationMain {
        private ReservationMain() {}

        public static void main(String[] arguments) {
            System.out.println("reserved=" + Ports.tryReserve(Integer.parseInt(arguments[0])));
        }
    }
}
