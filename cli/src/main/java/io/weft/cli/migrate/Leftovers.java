package io.weft.cli.migrate;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Says what becomes of each element, attribute or option that no translator has read. The file
 * {@code leftovers.txt} beside this class has the names that are known, and describes its own form.
 */
final class Leftovers {
  private static final String TUNING = "tuning";
  private static final String BOILERPLATE_BEANS =
      ".*\\.(\\w*PlaceholderConfigurer|Log4jLogQuery|SpringContextHook)";

  private record Group(String advice, Pattern names) {}

  private static final List<Group> GROUPS = load();

  private Leftovers() {}

  private static List<Group> load() {
    try (InputStream in = Leftovers.class.getResourceAsStream("leftovers.txt")) {
      String text = new String(Objects.requireNonNull(in).readAllBytes(), StandardCharsets.UTF_8);
      return Stream.of(text.split("\\R{2,}"))
          .filter(paragraph -> !paragraph.startsWith("#"))
          .map(paragraph -> paragraph.strip().split("\\R", 2))
          .map(
              parts ->
                  new Group(
                      parts[0],
                      Pattern.compile(parts[1].replace("*", "[\\w.-]*").replaceAll("\\s+", "|"))))
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Marks an unread element as tuning, or reports it. */
  static void settle(Element element) {
    String withValue = element.name() + "=" + element.raw();
    Optional<String> advice =
        GROUPS.stream()
            .filter(
                group ->
                    group.names.matcher(element.name()).matches()
                        || group.names.matcher(withValue).matches())
            .map(Group::advice)
            .findFirst();
    boolean isEmptyList =
        element.name().endsWith("s") && element.children().isEmpty() && element.raw().isEmpty();
    if (advice.filter(text -> text.equals(TUNING) || isEmptyList).isPresent()
        || element.peek("class").matches(BOILERPLATE_BEANS)) {
      element.skip();
    } else {
      element.reject(
          advice.orElse(
              "This command does not know it here, so it is left out. Check whether you depend on it."));
    }
  }
}
