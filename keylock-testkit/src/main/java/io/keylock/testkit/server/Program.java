package io.keylock.testkit.server;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A server's binary, and the conda-forge package and version that provide it. */
record Program(String name, String condaPackage, String version) {

    /** The binary that the user has chosen: for mysqld, by keylock.test.mysqld or KEYLOCK_TEST_MYSQLD. */
    Optional<Path> chosen() {
        String variable = property().toUpperCase(Locale.ROOT).replaceAll("[.-]", "_");
        return Optional.ofNullable(System.getProperty(property(), System.getenv(variable)))
                .filter(value -> !value.isBlank())
                .map(value -> (value.contains(File.separator) ? Stream.of(Path.of(value)) : onPath(value))
                        .filter(Program::isProgram)
                        .findFirst()
                        .orElseThrow(() -> new IllegalStateException(
                                "%s (or %s) names %s, which is not a program".formatted(property(), variable, value)))
                        .toAbsolutePath());
    }

    /** The first suitable binary on the PATH, else conda-forge's. */
    Path findOrInstall(Predicate<Path> suitable) {
        return onPath(name).filter(suitable).findFirst().orElseGet(this::install);
    }

    private Path install() {
        Path prefix = Cache.get(condaPackage + "-" + version, directory -> {
            Path micromamba = onPath("micromamba").findFirst().orElseThrow(this::missing);
            run(List.of(
                    micromamba.toString(),
                    "create",
                    "--yes",
                    "--quiet",
                    "--prefix=" + directory,
                    "--override-channels",
                    "--channel=conda-forge",
                    condaPackage + "=" + version));
        });
        return prefix.resolve("bin").resolve(name);
    }

    private IllegalStateException missing() {
        return new IllegalStateException(
                ("This needs a real server, and found no suitable %s on the PATH and no micromamba. Install %s %s,"
                                + " or put micromamba on the PATH (it then installs the server into .cache), or name"
                                + " a binary with -D%s=PATH. Docker will do for a single server, but not for Redis's"
                                + " replicas, Cluster or Sentinel.")
                        .formatted(name, condaPackage, version, property()));
    }

    private String property() {
        return "keylock.test." + name;
    }

    static Stream<Path> onPath(String name) {
        return Arrays.stream(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator))
                .map(directory -> Path.of(directory, name).toAbsolutePath())
                .filter(Program::isProgram);
    }

    static boolean isProgram(Path file) {
        return Files.isRegularFile(file) && Files.isExecutable(file);
    }

    /** Runs a command to its end and returns what it printed. */
    static String run(List<String> command) {
        try {
            Process process =
                    new ProcessBuilder(command).redirectErrorStream(true).start();
            process.getOutputStream().close();
            String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
            int status = process.onExit().join().exitValue();
            if (status != 0) {
                throw new IllegalStateException(
                        "%s ended with status %d:%n%s".formatted(String.join(" ", command), status, output));
            }
            return output;
        } catch (IOException e) {
            throw new UncheckedIOException("Could not run " + command.get(0), e);
        }
    }
}
