package io.weft.cli.doctor;

import io.weft.cli.process.Console;
import io.weft.core.settings.Printable;
import io.weft.rdma.Checkup.Finding;
import io.weft.rdma.Checkup.Status;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the doctor says, on the console and in a file. Each line is written at once, so that the
 * file is of use even if a driver crashes the process. For one thread.
 */
public final class DoctorReport implements AutoCloseable {
  private final Map<String, List<String>> appendices = new LinkedHashMap<>();
  private final Console console;
  private final Writer file;
  private boolean hasFailure;

  private DoctorReport(Console console, Writer file) {
    this.console = console;
    this.file = file;
  }

  /** Replaces the file, or with null writes none. */
  public static DoctorReport open(Console console, @Nullable Path file) throws IOException {
    try {
      return new DoctorReport(
          console, file == null ? Writer.nullWriter() : Files.newBufferedWriter(file));
    } catch (IOException e) {
      throw new IOException(
          "Cannot write the report to %s. Give --report a file in a folder that this user may write to."
              .formatted(file),
          e);
    }
  }

  public void add(Finding finding) throws IOException {
    hasFailure |= finding.status() == Status.FAILED;
    String status = finding.status().name().toLowerCase(Locale.ROOT);
    sayLabelled(status, finding.subject() + ": " + finding.detail());
    if (finding.remedy() != null) {
      sayLabelled("", finding.remedy());
    }
  }

  public void addAll(List<Finding> findings) throws IOException {
    for (Finding each : findings) {
      add(each);
    }
  }

  /** Says that something was not checked, so that its absence is not taken for a pass. */
  void skip(String subject, String why) throws IOException {
    sayLabelled("skipped", subject + ": " + why);
  }

  private void sayLabelled(String label, String text) throws IOException {
    // An error's text may come from the node.
    say("%-8s %s".formatted(label, Printable.quoteIfUnsafe(text)));
  }

  public void say(String line) throws IOException {
    record(line);
    console.println(line);
  }

  /** Says the lines after an empty one. */
  void sayParagraph(List<String> lines) throws IOException {
    say("");
    for (String each : lines) {
      say(each);
    }
  }

  /** Writes a section to the file alone. */
  public void recordSection(String heading, List<String> lines) throws IOException {
    record("");
    record("== " + heading);
    for (String each : lines) {
      record(each);
    }
  }

  /** Keeps a section for the end of the file, where it does not interrupt the findings. */
  void appendCounters(String heading, Map<String, Long> counters) {
    List<String> lines = new ArrayList<>();
    counters.forEach((name, value) -> lines.add(Printable.quoteIfUnsafe(name) + " " + value));
    appendices.put(heading, lines);
  }

  private void record(String line) throws IOException {
    file.write(line + "\n");
    file.flush();
  }

  public boolean hasFailure() {
    return hasFailure;
  }

  @Override
  public void close() throws IOException {
    try (file) {
      for (Map.Entry<String, List<String>> each : appendices.entrySet()) {
        recordSection(each.getKey(), each.getValue());
      }
    }
  }
}
