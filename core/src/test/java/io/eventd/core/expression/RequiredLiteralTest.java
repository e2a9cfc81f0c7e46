package io.eventd.core.expression;

import static io.eventd.core.expression.RequiredLiteral.NO_MATCH;
import static io.eventd.core.expression.RequiredLiteral.UNBOUNDED;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RequiredLiteralTest {
    private static final List<String> PATTERN_PARTS = List.of("""
            a a a b b ab 1 😀 . ^ $ | ( ) (?: (?P<n> (?i) (?m) (?s: ? * + { } {2} {0,1} {1,} {,1} [ [^ ] - : \
            [a] []a] [^]] [[:alpha:]] [+-[:a:] [\\]|] [(] (a|b1) (b|^) \\. \\\\ \\( \\| \\b \\A \\z \\d \\pL \\p{Ll} \
            \\x61 \\x{61} \\141 \\0611 \\Q \\E \\n""".split(" ", -1));

    private static final List<String> INPUT_PARTS =
            List.of("a", "a", "a", "b", "b", "ab", "1", "1", "A", "😀", "\n", ".", "]", "{", "(", "|", "\\", " ");

    @Test
    void extractsLongestLiteralOutsideGroups() {
        assertThat(RequiredLiteral.extractFrom("(&|^)item_id=([^&]*)")).isEqualTo(new RequiredLiteral("item_id=", 1));
        assertThat(RequiredLiteral.extractFrom("v\\d+/index\\.html?"))
                .isEqualTo(new RequiredLiteral("/index.htm", UNBOUNDED));
        assertThat(RequiredLiteral.extractFrom("error|warning").text()).isEmpty();
        assertThat(RequiredLiteral.extractFrom("(?i)error").text()).isEmpty();
    }

    @Test
    void skipsNoMatchOfRandomPatterns() {
        Random random = new Random(1);
        int skippedPrefixCount = 0;
        for (int round = 0; round < 20_000; round++) {
            String patternText = concatenateRandomParts(PATTERN_PARTS, 7, random);
            skippedPrefixCount += tryCompile(patternText)
                    .map(pattern -> assertSameFirstMatches(pattern, random))
                    .orElse(0);
        }

        assertThat(skippedPrefixCount).isGreaterThan(500);
    }

    /** Returns the number of matches whose search skipped a prefix of the input. */
    private static int assertSameFirstMatches(Pattern pattern, Random random) {
        RequiredLiteral literal = RequiredLiteral.extractFrom(pattern.pattern());
        int skippedPrefixCount = 0;
        for (int round = 0; round < 20; round++) {
            String input = concatenateRandomParts(INPUT_PARTS, 16, random);
            int start = literal.findSearchStart(input);
            List<Integer> bounds = start == NO_MATCH ? List.of() : findMatchBounds(pattern, input, start);
            assertThat(bounds).as("%s in %s", pattern, input).isEqualTo(findMatchBounds(pattern, input, 0));
            skippedPrefixCount += start > 0 && !bounds.isEmpty() ? 1 : 0;
        }
        return skippedPrefixCount;
    }

    private static List<Integer> findMatchBounds(Pattern pattern, String input, int start) {
        Matcher matcher = pattern.matcher(input);
        return matcher.find(start) ? List.of(matcher.start(), matcher.end()) : List.of();
    }

    private static Optional<Pattern> tryCompile(String patternText) {
        try {
            return Optional.of(Pattern.compile(patternText));
        } catch (PatternSyntaxException invalidPattern) {
            return Optional.empty();
        }
    }

    private static String concatenateRandomParts(List<String> parts, int maxCount, Random random) {
        return IntStream.range(0, 1 + random.nextInt(maxCount))
                .mapToObj(index -> parts.get(random.nextInt(parts.size())))
                .collect(joining());
    }
}
