package io.weft.cli.config;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.cli.Weft;
import io.weft.core.settings.Setting;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The configuration file and the variables, as {@code weft node --check} shows them. */
class ConfigTest {
  @TempDir Path folder;

  private String write(String text) throws IOException {
    return Files.writeString(folder.resolve("weft.conf"), text).toString();
  }

  private Weft.Outcome check(String text) throws IOException {
    return new Weft().run("node", "--check", "--config", write(text));
  }

  /** The lines of the settings that were given, with single spaces. */
  private static List<String> given(Weft.Outcome outcome) {
    return outcome
        .success()
        .replaceAll(" +", " ")
        .lines()
        .filter(line -> !line.endsWith("# default"))
        .toList();
  }

  @Test
  void flagsCountOverVariablesAndThoseOverTheFile() throws Exception {
    Weft weft =
        new Weft()
            .with("WEFT_CONFIG", write("port=1\ndiskLimit=1g\nmemoryLimit=1g\n"))
            .with("WEFT_PORT", "")
            .with("WEFT_DISK_LIMIT", "2g")
            .with("WEFT_MEMORY_LIMIT", "2g");

    assertThat(given(weft.run("node", "--check", "--memory-limit", "3g")))
        .containsExactly(
            "port = 1 # line 1",
            "diskLimit = 2g # WEFT_DISK_LIMIT",
            "memoryLimit = 3g # --memory-limit");
  }

  @Test
  void whatCheckPrintsIsAFileThatSetsEverySettingToTheSame() throws Exception {
    String printed = check("lastValueQueues = a.#, #\nshmFolder = 'my \"own\" #1'").success();

    assertThat(printed).hasLineCount(SettingNames.ALL.size());
    assertThat(check(printed).success().replaceAll("# line \\d+", ""))
        .isEqualTo(printed.replaceAll("# (line \\d+|default)", ""));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "memoryLimit=4MiB",
        " \tmemoryLimit \t= \t4MiB \t",
        "memoryLimit: 4MiB",
        "memoryLimit\t4MiB",
        "memoryLimit\u00a0=\u00a04MiB\u200b",
        "memory-limit = \"4MiB\"",
        "MemoryLimit: '4MiB' # why",
        "--memory-limit 4MiB",
        "WEFT_MEMORY_LIMIT=4MiB",
        "memory_limit = 4MiB\t#why",
        "memoryLimit = 4MiB ; why",
        "memoryLimit = 4MiB // why"
      })
  void aLineIsReadHoweverItIsSpelled(String line) throws Exception {
    assertThat(given(check("# one\n\n; two\n" + line)))
        .containsExactly("memoryLimit = 4MiB # line 4");
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
  void aFileFromWindowsIsRead(String charset) throws Exception {
    Path file =
        Files.writeString(
            folder.resolve("c"),
            "\ufeffport=1\r\ndata=my files\\new\r\n",
            Charset.forName(charset));

    assertThat(given(new Weft().run("node", "--check", "--config", "" + file)))
        .containsExactly("port = 1 # line 1", "data = \"" + folder + "/my files/new\" # line 2");
  }

  @ParameterizedTest
  @ValueSource(strings = {"#=drop", "a.#=drop,#=block", "a.#=drop, #=block", "a=drop, #.b=block"})
  void aWildcardIsNotTakenForAComment(String rules) throws Exception {
    assertThat(given(check("topicPolicies " + rules + " # why")))
        .containsExactly("topicPolicies = \"" + rules + "\" # line 1");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          memoryLimt = 1g | "memoryLimt" is no setting; did you mean memoryLimit?
          memory-limt 1g | did you mean memoryLimit?
          colour = red | "colour" is no setting
          memoryLimit = lots | memoryLimit must be a size
          PORT = 2 | port is also set on line 1
          allowAnonymous | allowAnonymous has no value
          [node] | no sections
          export WEFT_MEMORY_LIMIT=1g | this is not name = value
          "memoryLimit": 1g | this is not name = value
          memory limit = 1g | this is not name = value
          memory.limit = 1g | did you mean memoryLimit?
          data = “x” | use straight ones
          data = "x | quote is not closed
          data = "x" y | follows the closing quote
          data = # none yet | put the value in quotes
          data = /var/lib/weft; | semicolon
          data = C:\\weft\\new | is a Windows path
          data = ~/weft | not expanded
          data = ${HOME}/weft | not expanded
          """)
  void aMistakeIsNamedWithItsLine(String line, String complaint) throws Exception {
    assertThat(check("port = 1\n" + line).failure(2)).contains("weft.conf\", line 2: ", complaint);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "keyStorePassword = hunter2",
        "keyStorePasword = hunter2",
        "keyStorePasword hunter2=",
        "secret hunter2:",
        "keyStorePassword = 'hunter2",
        "keyStorePassword = #hunter2",
        "keyStorePassword = hunter2\nkeyStorePassword = hunter2",
        "keyStorePassword =\n  hunter2",
        "keyStorePassword:\n  hunter2==",
        "sslEnabled=true;keyStorePath=k.p12;keyStorePassword=hunter2"
      })
  void aSecretIsNeverRepeated(String text) throws Exception {
    assertThat(check(text).toString()).doesNotContain("hunter2");
  }

  @Test
  void aMissingFileOrAWrongVariableIsNamed() {
    assertThat(new Weft().with("WEFT_CONFIG", folder + "/none").run("node").failure(2))
        .contains("none\": there is no such file");
    assertThat(new Weft().with("WEFT_RING_SIZE", "big").run("node").failure(2))
        .contains("WEFT_RING_SIZE must be a size");
  }

  @Test
  void aMistypedVariableIsPointedOutAndOthersVariablesAreLeftAlone() {
    Weft.Outcome outcome =
        new Weft()
            .with("WEFT_MEMORYLIMIT", "1g")
            .with("WEFT_USER", "ann")
            .with("WEFT_JAVA_OPTS", "-Xmx1g")
            .with("WEFT_PORT", "tcp://127.0.0.1:7650")
            .run("node", "--check");

    assertThat(given(outcome)).isEmpty();
    assertThat(outcome.err()).hasLineCount(1).contains("did you mean WEFT_MEMORY_LIMIT?");
  }

  @Test
  void theDataFolderIsInTheWorkingFolderUnlessNoneIsAskedFor() throws Exception {
    assertThat(check("").success()).contains(Path.of("weft-data").toAbsolutePath().toString());
    String inMemory = check("inMemory = true").success();
    assertThat(inMemory).contains("data = \"\"");
    assertThat(check(inMemory).success()).contains("data = \"\"");
  }

  @Test
  void aFolderTogetherWithNoneIsRefusedAndSoIsAnEmptyName() throws Exception {
    assertThat(check("data = a\ninMemory = true").failure(2))
        .contains("data (line 1)", "inMemory (line 2)");
    assertThat(new Weft().with("WEFT_DATA", "a").run("node", "--check", "--in-memory").failure(2))
        .contains("data (WEFT_DATA)", "inMemory (--in-memory)");
    assertThat(new Weft().run("node", "--check", "--data", "").failure(2))
        .contains("is empty", "--in-memory");
  }

  @Test
  void checkStartsNothingButFindsWhatWouldStopTheNode() throws Exception {
    check("data = journal").success();
    assertThat(folder.resolve("journal")).doesNotExist();

    assertThat(check("users = nobody").failure(1)).contains(folder + "/nobody", "no such file");
    assertThat(check("sslEnabled = true\nkeyStorePath = keys").failure(1))
        .contains(folder + "/keys");
    assertThat(check("bind = 0.0.0.0").failure(1)).contains("beyond loopback");
  }

  @Test
  void everySettingThatNamesAFileOrAFolderIsKnownForAPath() {
    assertThat(SettingNames.ALL)
        .filteredOn(each -> each.parse(each.defaultText()) instanceof String && !each.isSecret())
        .filteredOn(
            each ->
                (each.name() + " " + each.meaning())
                    .matches("\\w+((Path|File|Folder) | The (file|folder) ).*"))
        .isNotEmpty()
        .allMatch(Setting::isPath);
  }

  @Test
  void theSampleIsValidAndSoIsEachLineThatItOffers() throws Exception {
    String sample = Files.readString(Path.of("../distribution/src/main/archive/etc/weft.conf"));

    assertThat(given(check(sample))).singleElement().asString().startsWith("data = /var/lib/weft");
    List<String> offered = sample.lines().filter(line -> line.matches("#\\w+ = .*")).toList();
    assertThat(offered).isNotEmpty();
    for (String line : offered) {
      assertThat(check(line.substring(1)).status()).as(line).isNotEqualTo(2);
    }
  }
}
