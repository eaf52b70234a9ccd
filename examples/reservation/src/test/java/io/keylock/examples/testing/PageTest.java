package io.keylock.examples.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Keeps the page on testing applications equal to code that runs. */
class PageTest {
    private static final Pattern SNIPPET = Pattern.compile("```java(.*?)```", Pattern.DOTALL);

    @Test
    void everySnippetStandsInThisModule() throws IOException {
        StringBuilder sources = new StringBuilder();
        try (Stream<Path> files = Files.walk(Path.of("src"))) {
            for (Path file :
                    files.filter(each -> each.toString().endsWith(".java")).toList()) {
                sources.append(withoutLayout(Files.readString(file)));
            }
        }
        List<String> snippets = SNIPPET.matcher(Files.readString(Path.of("../../docs/testing-applications.md")))
                .results()
                .map(snippet -> snippet.group(1))
                .toList();

        assertThat(snippets).isNotEmpty().allMatch(snippet -> sources.indexOf(withoutLayout(snippet)) >= 0);
    }

    private static String withoutLayout(String code) {
        return code.replaceAll("\\s+", "");
    }
}
