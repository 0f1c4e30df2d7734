package io.weft.cli.doctor;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Reads {@code /sys} and {@code /proc}, where any file may be missing or unreadable. */
final class SystemFiles {
  private SystemFiles() {}

  /** A file's text, or an empty one. */
  static String read(Path file) {
    try {
      return Files.readString(file, StandardCharsets.ISO_8859_1).strip();
    } catch (IOException e) {
      return "";
    }
  }

  /** A folder's entries in order, or none. */
  static List<Path> list(Path folder) {
    try (Stream<Path> entries = Files.list(folder)) {
      return entries.sorted().toList();
    } catch (IOException e) {
      return List.of();
    }
  }

  static String nameOf(Path file) {
    return String.valueOf(file.getFileName());
  }
}
