package io.weft.node.metric;

import java.lang.reflect.RecordComponent;
import java.util.Base64;
import java.util.Collection;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Writes JSON. Any thread may call.
 *
 * <p>A map or a public record becomes an object, a collection an array, bytes Base64, an enum its
 * name in lower case, and whatever else is not a finite number, a boolean or null its text. The
 * result holds nothing that could drive a terminal or end an HTML script.
 */
public final class Json {
  private final StringBuilder out = new StringBuilder();
  private final boolean indented;

  private Json(boolean indented) {
    this.indented = indented;
  }

  /** On one line, which it does not end. */
  public static String line(@Nullable Object value) {
    return new Json(false).write(value, 0).out.toString();
  }

  /** With a line for each member. */
  public static String indented(@Nullable Object value) {
    return new Json(true).write(value, 0).out.toString();
  }

  /** A map that keeps its order and can be added to, from names and values by turns. */
  public static Map<String, @Nullable Object> object(@Nullable Object... namesAndValues) {
    Map<String, @Nullable Object> members = new LinkedHashMap<>();
    for (int i = 0; i < namesAndValues.length; i += 2) {
      members.put(text(namesAndValues[i]), namesAndValues[i + 1]);
    }
    return members;
  }

  private Json write(@Nullable Object value, int depth) {
    if (value == null || value instanceof Boolean || isFinite(value)) {
      out.append(value);
    } else if (value instanceof Map<?, ?> map) {
      writeAll('{', map.entrySet(), member -> writeMember(member, depth + 1), '}', depth);
    } else if (value instanceof Collection<?> all) {
      writeAll('[', all, each -> write(each, depth + 1), ']', depth);
    } else if (value instanceof Record components) {
      write(membersOf(components), depth);
    } else {
      quote(text(value));
    }
    return this;
  }

  private static boolean isFinite(Object value) {
    return value instanceof Number number && Double.isFinite(number.doubleValue());
  }

  private <T> void writeAll(char open, Collection<T> all, Consumer<T> one, char close, int depth) {
    out.append(open);
    String separator = "";
    for (T each : all) {
      out.append(separator);
      breakLine(depth + 1);
      one.accept(each);
      separator = ",";
    }
    if (!all.isEmpty()) {
      breakLine(depth);
    }
    out.append(close);
  }

  private void writeMember(Map.Entry<?, ?> member, int depth) {
    quote(text(member.getKey()));
    out.append(indented ? ": " : ":");
    write(member.getValue(), depth);
  }

  private void breakLine(int depth) {
    if (indented) {
      out.append('\n').append("  ".repeat(depth));
    }
  }

  private static Map<String, @Nullable Object> membersOf(Record value) {
    Map<String, @Nullable Object> members = object();
    for (RecordComponent component : value.getClass().getRecordComponents()) {
      try {
        members.put(component.getName(), component.getAccessor().invoke(value));
      } catch (ReflectiveOperationException e) {
        throw new IllegalArgumentException(value.getClass() + " is not a public record", e);
      }
    }
    return members;
  }

  private static String text(@Nullable Object value) {
    if (value instanceof byte[] bytes) {
      return Base64.getEncoder().encodeToString(bytes);
    }
    return value instanceof Enum<?> constant
        ? constant.name().toLowerCase(Locale.ROOT)
        : String.valueOf(value);
  }

  private void quote(String text) {
    out.append('"');
    text.codePoints().forEach(this::escape);
    out.append('"');
  }

  private void escape(int point) {
    int shorthand = "\"\\\n\r\t".indexOf(point);
    if (shorthand >= 0) {
      out.append('\\').append("\"\\nrt".charAt(shorthand));
    } else if (point == '<' || isUnprintable(point)) {
      for (char half : Character.toChars(point)) {
        out.append("\\u").append(HexFormat.of().toHexDigits(half));
      }
    } else {
      out.appendCodePoint(point);
    }
  }

  /** Whether a code point could start a line, drive a terminal, or not be encoded at all. */
  public static boolean isUnprintable(int point) {
    return switch (Character.getType(point)) {
      case Character.CONTROL,
          Character.FORMAT,
          Character.SURROGATE,
          Character.LINE_SEPARATOR,
          Character.PARAGRAPH_SEPARATOR ->
          true;
      default -> false;
    };
  }
}
