package io.weft.node.audit;

import io.weft.node.metric.Json;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What has happened, with its details in the order in which they were added. Immutable. */
public final class AuditEvent {
  /** The most characters of one value. Every name fits. */
  static final int LONGEST_TEXT = 1024;

  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSX", Locale.ROOT)
          .withZone(ZoneOffset.UTC);

  private final String name;
  private final Map<String, Object> details;

  private AuditEvent(String name, Map<String, Object> details) {
    this.name = name;
    this.details = details;
  }

  public static AuditEvent of(String name) {
    return new AuditEvent(name, Map.of());
  }

  /** Adds a number, a boolean, or the text of anything else. Empty text adds nothing. */
  public AuditEvent with(String key, Object value) {
    Object kept = value instanceof Number || value instanceof Boolean ? value : text(value);
    if (kept == null) {
      return this;
    }
    Map<String, Object> more = new LinkedHashMap<>(details);
    more.put(key, kept);
    return new AuditEvent(name, more);
  }

  /** The event as a line of JSON, with its end. */
  String toLine(Initiator initiator, Outcome outcome) {
    Map<String, @Nullable Object> members = Json.object("time", TIME.format(Instant.now()));
    members.put("event", name);
    members.put("outcome", outcome);
    members.put("user", text(initiator.user()));
    members.put("from", text(initiator.from()));
    members.put("via", initiator.via());
    members.putAll(details);
    return Json.line(members) + "\n";
  }

  private static @Nullable String text(Object value) {
    String text = value.toString();
    if (text.length() > LONGEST_TEXT) {
      return text.substring(0, LONGEST_TEXT) + "...";
    }
    return text.isEmpty() ? null : text;
  }
}
