package io.keylock.testkit.server;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import org.springframework.util.FileSystemUtils;

/** Directories under the project's {@code .cache} that are made once, however many builds ask at the same time. */
final class Cache {

    /** Creates the given directory. */
    interface Maker {
        void make(Path directory) throws IOException;
    }

    private Cache() {}

    private static boolean has(String name) {
        return Files.exists(marker(name));
    }

    /** Synchronized because a file lock excludes only other processes. */
    static synchronized Path get(String name, Maker maker) {
        Path directory = root().resolve(name);
        try {
            Files.createDirectories(root());
            try (FileChannel lock = FileChannel.open(root().resolve(name + ".lock"), CREATE, WRITE)) {
                lock.lock();
                if (!has(name)) {
                    FileSystemUtils.deleteRecursively(directory);
                    maker.make(directory);
                    Files.createFile(marker(name));
                }
            }
            return directory;
        } catch (IOException e) {
            throw new UncheckedIOException("Could not create " + directory, e);
        }
    }

    /** Written last, so that the remains of an interrupted run are never used. */
    private static Path marker(String name) {
        return root().resolve(name).resolve(".complete");
    }

    private static Path root() {
        Path start = Path.of("").toAbsolutePath();
        for (Path directory = start; directory != null; directory = directory.getParent()) {
            if (Files.exists(directory.resolve(".mvn")) || Files.exists(directory.resolve(".git"))) {
                return directory.resolve(".cache");
            }
        }
        return start.resolve(".cache");
    }
}
