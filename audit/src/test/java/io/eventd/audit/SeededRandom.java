package io.eventd.audit;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** Reproducible random choices. */
final class SeededRandom {
    private final Random random;

    SeededRandom(long seed) {
        // The first values of a Random are strongly correlated for adjacent seeds.
        random = new Random(new SplittableRandom(seed).nextLong());
    }

    /** Returns the seeds in the system property {@code audit.seeds}, or else those in {@code defaultRange}. */
    static IntStream parseSeedRange(String defaultRange) {
        String range = System.getProperty("audit.seeds", defaultRange);
        return IntStream.rangeClosed(
                Integer.parseInt(range.substring(0, range.indexOf('-'))),
                Integer.parseInt(range.substring(range.indexOf('-') + 1)));
    }

    boolean nextChance(int percent) {
        return random.nextInt(100) < percent;
    }

    long nextLong(long bound) {
        return random.nextLong(bound);
    }

    int nextIntInclusive(int min, int max) {
        return random.nextInt(min, max + 1);
    }

    String choose(String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    <T> T choose(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    <T> List<T> sample(int count, List<T> choices) {
        List<T> shuffled = new ArrayList<>(choices);
        Collections.shuffle(shuffled, random);
        return shuffled.subList(0, count);
    }
}
