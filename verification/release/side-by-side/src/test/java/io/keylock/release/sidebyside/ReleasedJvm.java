package io.keylock.release.sidebyside;

import static java.util.stream.Collectors.joining;

import io.keylock.release.sidebyside.Application.Servers;
import java.io.File;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Stream;

/** The application in a child JVM, with released jars in place of today's. It ends when its input does. */
final class ReleasedJvm {
    private ReleasedJvm() {}

    static Path jars() {
        String directory = System.getProperty("keylock.test.released-jars");
        if (directory == null) {
            throw new IllegalStateException("These tests need a release's jars. Run verification/release/run-beside.");
        }
        return Path.of(directory);
    }

    static Instance start(Servers servers) throws IOException {
        Process process = new ProcessBuilder(
                        System.getProperty("java.home") + "/bin/java",
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        classPath(),
                        ReleasedJvm.class.getName())
                .redirectError(ProcessBuilder.Redirect.appendTo(new File("target/released-jvm.log")))
                .start();
        ObjectOutputStream calls = new ObjectOutputStream(process.getOutputStream());
        calls.writeObject(servers);
        calls.flush();
        ObjectInputStream answers = new ObjectInputStream(process.getInputStream());
        return (Instance) Proxy.newProxyInstance(
                Instance.class.getClassLoader(), new Class<?>[] {Instance.class}, (proxy, method, arguments) -> {
                    calls.writeObject(method.getName());
                    calls.writeObject(arguments);
                    calls.flush();
                    Object answer = answers.readObject();
                    if (method.getName().equals("close")) {
                        calls.close();
                        process.waitFor();
                    }
                    if (answer instanceof RuntimeException failure) {
                        throw failure;
                    }
                    return answer;
                });
    }

    /** Today's libraries stay, as in an application that changes only KeyLock's version. */
    private static String classPath() {
        Stream<String> libraries = Arrays.stream(
                        System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(entry -> Files.isRegularFile(Path.of(entry)))
                .filter(entry -> !Path.of(entry).getFileName().toString().startsWith("keylock-"));
        return Stream.concat(Stream.of("target/test-classes", jars() + File.separator + "*"), libraries)
                .collect(joining(File.pathSeparator));
    }

    public static void main(String[] unused) throws Exception {
        ObjectOutputStream answers = new ObjectOutputStream(System.out);
        answers.flush();
        System.setOut(System.err);
        try (ObjectInputStream calls = new ObjectInputStream(System.in)) {
            Instance application = new Application((Servers) calls.readObject());
            String name;
            do {
                name = (String) calls.readObject();
                answers.writeObject(answer(application, name, (Object[]) calls.readObject()));
                answers.flush();
            } while (!name.equals("close"));
        } catch (Exception | LinkageError e) {
            // The clients' threads would keep the JVM alive.
            System.err.println(e);
            System.exit(1);
        }
    }

    private static Object answer(Instance application, String name, Object[] arguments) throws IllegalAccessException {
        Method method = Arrays.stream(Instance.class.getMethods())
                .filter(candidate -> candidate.getName().equals(name))
                .findAny()
                .orElseThrow();
        try {
            return method.invoke(application, arguments);
        } catch (InvocationTargetException e) {
            // As text, since the other JVM has other versions of KeyLock's exceptions.
            return new IllegalStateException("The released instance threw " + e.getCause());
        }
    }
}
