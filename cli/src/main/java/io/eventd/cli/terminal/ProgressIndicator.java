package io.eventd.cli.terminal;

import me.tongfei.progressbar.ConsoleProgressBarConsumer;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;
import org.jspecify.annotations.Nullable;

/** A progress bar on standard error, if that is a terminal. Closing it erases its line. */
public final class ProgressIndicator implements AutoCloseable {
    public static final long UNKNOWN_TOTAL = -1;

    private static final int WIDTH_COLUMNS = 78;
    private static final String ERASE_LINE = "\r\033[K";

    private final @Nullable ProgressBar bar;

    private ProgressIndicator(@Nullable ProgressBarBuilder builder, String taskName, long total) {
        bar = builder != null && Terminal.isStderrTerminal()
                ? builder.setTaskName(DisplayFormats.escapeControlCharacters(taskName))
                        .setInitialMax(total)
                        .setStyle(ProgressBarStyle.ASCII)
                        .setUpdateIntervalMillis(200)
                        .continuousUpdate()
                        .setConsumer(new SingleLineConsumer())
                        .build()
                : null;
    }

    public static ProgressIndicator ofItems(String taskName, long total) {
        return new ProgressIndicator(new ProgressBarBuilder(), taskName, total);
    }

    public static ProgressIndicator ofBytes(String taskName, long total) {
        return new ProgressIndicator(new ProgressBarBuilder().setUnit(" MiB", 1 << 20), taskName, total);
    }

    /** Shows only the elapsed time, for a task without measurable progress. */
    public static ProgressIndicator ofElapsedTime(String taskName) {
        ProgressBarBuilder builder = new ProgressBarBuilder()
                .setRenderer((state, _) ->
                        taskName + "... " + state.getTotalElapsed().toSeconds() + " s");
        return new ProgressIndicator(builder, taskName, UNKNOWN_TOTAL);
    }

    public static ProgressIndicator createHidden() {
        return new ProgressIndicator(null, "", UNKNOWN_TOTAL);
    }

    public void incrementProgress() {
        if (bar != null) {
            bar.step();
        }
    }

    public void setProgress(long completed) {
        if (bar != null) {
            bar.stepTo(completed);
        }
    }

    @Override
    public void close() {
        if (bar != null) {
            bar.close();
            System.err.print(ERASE_LINE);
            System.err.flush();
        }
    }

    private static final class SingleLineConsumer extends ConsoleProgressBarConsumer {
        SingleLineConsumer() {
            super(System.err, WIDTH_COLUMNS);
        }

        /** The library would print a line break here, except for a bar that closes before its first update. */
        @Override
        public void close() {}
    }
}
