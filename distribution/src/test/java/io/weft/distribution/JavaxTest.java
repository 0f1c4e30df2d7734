package io.weft.distribution;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Programs for either API, on the class paths that the archive prints. */
class JavaxTest {
  /** Prints the message that waits in a data folder, and leaves another there. */
  private static final String PROGRAM =
      """
      import API.jms.*;
      import java.util.Hashtable;
      import javax.naming.InitialContext;

      public class Program {
        public static void main(String[] arguments) throws Exception {
          Hashtable<String, String> entries = new Hashtable<>();
          entries.put("java.naming.factory.initial", "io.weft.jms.jndi.WeftInitialContextFactory");
          entries.put("connectionFactory.factory", "vm://node?data=" + arguments[0]);
          ConnectionFactory factory = (ConnectionFactory) new InitialContext(entries).lookup("factory");
          try (AutoCloseable node = (AutoCloseable) factory;
              JMSContext context = factory.createContext()) {
            Queue queue = context.createQueue("relay");
            Message waiting = context.createConsumer(queue).receiveNoWait();
            System.out.println(waiting == null ? "none" : waiting.getBody(String.class) + " to " + waiting.getJMSReplyTo());
            context.createProducer().setJMSReplyTo(context.createTopic("answers")).send(queue, "from API");
          }
        }
      }
      """;

  @TempDir static Path folder;
  private static Shell shell;
  private static Path weft;

  @BeforeAll
  static void unpack() throws Exception {
    shell = new Shell(folder);
    weft = Build.unpack("tar.gz", folder.resolve("my programs")).resolve("bin/weft");
  }

  private static String classPath(String api) throws Exception {
    return api.equals("javax")
        ? shell.succeed(weft, "classpath", "--javax")
        : shell.succeed(weft, "classpath");
  }

  private static Shell.Outcome run(String api, String classPath, String data) throws Exception {
    Path source = Files.createTempDirectory(folder, api).resolve("Program.java");
    Files.writeString(source, PROGRAM.replace("API", api));
    return shell.run(Shell.jdk("java"), "-cp", classPath, source, data);
  }

  private static String jars(String classPath, boolean ofApi) {
    return Stream.of(classPath.split(File.pathSeparator))
        .filter(jar -> jar.contains(".jms-api-") == ofApi)
        .collect(Collectors.joining(File.pathSeparator));
  }

  @Test
  void eachTakesWhatTheOtherHasSent() throws Exception {
    assertThat(run("javax", classPath("javax"), "shared").out()).isEqualToIgnoringNewLines("none");

    assertThat(run("jakarta", classPath("jakarta"), "shared").out())
        .isEqualToIgnoringNewLines("from javax to answers");
    Shell.Outcome last = run("javax", classPath("javax"), "shared");
    assertThat(last.out()).isEqualToIgnoringNewLines("from jakarta to answers");
    assertThat(last.err()).doesNotContain("WARNING");
  }

  @Test
  void theTwoClassPathsDifferOnlyInTheProviderAndItsApi() throws Exception {
    assertThat(
            Stream.of(classPath("javax").split(File.pathSeparator))
                .map(JavaxTest::artifact)
                .distinct())
        .containsExactlyInAnyOrderElementsOf(
            Files.readAllLines(Build.ROOT.resolve("distribution/src/consumer/dependencies.txt"))
                .stream()
                .map(name -> name.replace("jakarta", "javax").replace("weft-jms", "weft-jms-javax"))
                .toList());
  }

  private static String artifact(String jar) {
    return Path.of(jar).getFileName().toString().replaceFirst("-\\d.*", "");
  }

  @ParameterizedTest
  @CsvSource({
    "javax, jakarta, true, weft-jms-javax",
    "javax, jakarta, false, weft-jms-javax",
    "jakarta, javax, true, weft-jms",
    "jakarta, javax, false, weft-jms"
  })
  void aProgramWithTheWrongOneIsToldWhichToTake(
      String api, String wrong, boolean hasBothApis, String right) throws Exception {
    String provider = hasBothApis ? classPath(wrong) : jars(classPath(wrong), false);

    Shell.Outcome outcome =
        run(api, provider + File.pathSeparator + jars(classPath(api), true), "unused");

    assertThat(outcome.status()).isNotZero();
    assertThat(outcome.err()).contains("uses " + api + ".jms needs " + right + " in its place");
  }
}
