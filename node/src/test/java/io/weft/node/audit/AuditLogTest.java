package io.weft.node.audit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.core.settings.AuditSettings;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Settings;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AuditLogTest {
  private static final Initiator ANN = Initiator.client("ann", "10.0.0.1:2");
  private static final AuditEvent PURGE = AuditEvent.of("purge").with("queue", "payments");
  private static final String LINE = "x".repeat(99) + "\n";

  @TempDir Path folder;

  private List<String> lines(String file) throws IOException {
    return Files.readAllLines(folder.resolve(file));
  }

  private static PendingLines.Batch batch(int lines) {
    return new PendingLines.Batch(Collections.nCopies(lines, LINE), 0);
  }

  @Test
  void anyTextStaysOneValueOfOneLine() {
    Random random = new Random(1);
    String awkward = "\"\\\n\r\u001b\u0085\u2028\u202e\ud800{},:a";
    String value = "\"(?:[^\"\\\\\\p{C}\\p{Zl}]++|\\\\[\"\\\\nrt]|\\\\u\\p{XDigit}{4})*+\"";
    for (int round = 0; round < 200; round++) {
      StringBuilder text = new StringBuilder();
      random
          .ints(1 + random.nextInt(2 * AuditEvent.LONGEST_TEXT), 0, awkward.length())
          .forEach(index -> text.append(awkward.charAt(index)));

      String line =
          AuditEvent.of("purge")
              .with("queue", text)
              .toLine(Initiator.client(text.toString(), ""), Outcome.DONE);

      assertThat(line).hasSizeLessThan(13 * AuditEvent.LONGEST_TEXT);
      assertThat(line)
          .matches(
              "\\{\"time\":\"[-0-9]{10}T[:.0-9]{12}Z\",\"event\":\"purge\",\"outcome\":\"done\",\"user\":"
                  + value
                  + ",\"from\":null,\"via\":\"client\",\"queue\":"
                  + value
                  + "}\n");
    }
  }

  @Test
  void aFloodIsCountedAndTakesNoRoomFromAPurge() throws IOException {
    AuditLog log = AuditLog.of(Settings.DEFAULTS.with(NodeSettings.DATA, folder.toString()));

    // Until the log is started, it is as if its disk hung.
    for (int i = 0; i < 100_000; i++) {
      log.recordRefusal(ANN, AuditEvent.of("login"), "the password is wrong");
      log.recordLogin(ANN, "password");
    }
    log.record(Trail.CHANGES, ANN, PURGE, Outcome.DONE);
    assertThat(folder).isEmptyDirectory();
    log.start();
    while (!Files.exists(folder.resolve("audit/refusals.jsonl"))) {
      log.flush();
    }
    log.flush();

    assertThat(lines("audit/changes.jsonl")).singleElement().asString().contains("payments");
    for (String file : List.of("audit/clients.jsonl", "audit/refusals.jsonl")) {
      List<String> lines = lines(file);
      assertThat(Files.size(folder.resolve(file))).isLessThan(PendingLines.MOST_CHARACTERS + 500);
      assertThat(lines.get(lines.size() - 1))
          .contains("\"dropped\"", "\"lines\":" + (100_000 - (lines.size() - 1)) + "}");
    }
  }

  @Test
  void aLongFloodIsHeldToARate() {
    PendingLines pending = new PendingLines(true, 0);
    long taken = 0;
    for (int millis = 0; millis <= 2000; millis++) {
      for (int i = 0; i < 100; i++) {
        pending.add(() -> LINE, millis);
      }
      taken += pending.take().lines().size();
    }

    long allowed = PendingLines.BURST_CHARACTERS + 2000L * PendingLines.CHARACTERS_A_MILLISECOND;
    assertThat(taken * LINE.length()).isBetween(allowed, allowed + LINE.length());
  }

  @Test
  void theFilesKeepToTheirLimitAndSayWhatWasDiscarded() throws IOException {
    TrailFiles files = new TrailFiles(folder, Trail.CHANGES, 4000);

    files.write(batch(40));
    assertThat(lines("changes.3.jsonl")).hasSize(10);
    assertThat(lines("changes.jsonl")).hasSize(10).noneMatch(line -> line.contains("discarded"));

    files.write(batch(500));
    assertThat(lines("changes.jsonl").get(0)).contains("\"discarded\"", "\"until\"");
    assertThat(Stream.of(folder.toFile().listFiles()).map(File::length))
        .hasSize(TrailFiles.FILES)
        .allMatch(length -> length < 1000 + LINE.length());
  }

  @Test
  void aCutLineDoesNotSpoilTheNextAndAMovedFileIsBegunAgain() throws IOException {
    TrailFiles files = new TrailFiles(folder, Trail.CLIENTS, 1 << 20);
    Files.writeString(folder.resolve("clients.jsonl"), "{\"ti");

    files.write(batch(1));
    Files.move(folder.resolve("clients.jsonl"), folder.resolve("shipped"));
    files.write(batch(2));

    assertThat(lines("shipped")).containsExactly("{\"ti", LINE.strip());
    assertThat(lines("clients.jsonl")).hasSize(2);
  }

  @Test
  void linesThatCouldNotBeWrittenAreCountedInTheNextThatCan() throws IOException {
    Path blocked = Files.createFile(folder.resolve("audit"));
    TrailFiles files = new TrailFiles(blocked, Trail.REFUSALS, 1 << 20);

    files.write(batch(3));
    Files.delete(blocked);
    files.write(batch(1));

    assertThat(lines("audit/refusals.jsonl")).hasSize(2).last().asString().contains("\"lines\":3}");
  }

  @Test
  void itIsOnWithAFolderAndSettingsThatCannotBeKeptAreRefused() throws IOException {
    Settings withData = Settings.DEFAULTS.with(NodeSettings.DATA, folder.toString());
    Settings off = withData.with(AuditSettings.ENABLED, "false");
    String file = Files.createFile(folder.resolve("file")).toString();

    assertThat(AuditLog.of(withData).isOn()).isTrue();
    assertThat(AuditLog.of(off).isOn()).isFalse();
    assertThat(AuditLog.of(Settings.DEFAULTS).isOn()).isFalse();
    assertThatThrownBy(() -> AuditLog.of(off.with(AuditSettings.FOLDER, "x")))
        .hasMessageContaining("remove one");
    assertThatThrownBy(() -> AuditLog.of(Settings.DEFAULTS.with(AuditSettings.ENABLED, "true")))
        .hasMessageContaining("needs an auditFolder");
    assertThatThrownBy(() -> AuditLog.of(withData.with(AuditSettings.FOLDER, file)))
        .hasMessageContainingAll("auditFolder", "cannot be made");
  }
}
