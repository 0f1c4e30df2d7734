package io.weft.spring;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Collectors;

/** Writes the file from which an IDE completes and explains properties. The build runs it. */
final class Metadata {
  private Metadata() {}

  public static void main(String[] arguments) throws IOException {
    Files.writeString(
        Path.of(arguments[0]),
        PropertyKey.ALL.stream()
            .map(Metadata::describe)
            .collect(Collectors.joining(",\n", "{\"properties\": [\n", "\n]}\n")));
  }

  private static String describe(PropertyKey key) {
    String byDefault = key.defaultText();
    boolean bare = key.type() != String.class && key.type() != Duration.class;
    return "  {\"name\": %s, \"type\": %s, \"description\": %s%s}"
        .formatted(
            quote(key.name()),
            quote(key.type().getName()),
            quote(key.meaning()),
            byDefault.isEmpty()
                ? ""
                : ", \"defaultValue\": " + (bare ? byDefault : quote(byDefault)));
  }

  private static String quote(String text) {
    return '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
  }
}
