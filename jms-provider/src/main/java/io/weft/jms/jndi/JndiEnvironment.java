package io.weft.jms.jndi;

import io.weft.core.settings.Printable;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.naming.ConfigurationException;
import javax.naming.Context;
import javax.naming.NamingException;

/**
 * Reads a JNDI environment: trims its entries, repairs their encoding and expands variables. Keys
 * and prefixes are matched ignoring case.
 */
final class JndiEnvironment {
  private static final Pattern VARIABLE = Pattern.compile("\\$\\{([^}]+?)(?::-([^}]*))?}");

  private final NavigableMap<String, String> values = new TreeMap<>();

  JndiEnvironment(Map<?, ?> environment) throws NamingException {
    addAll(environment);
    String provider = get(Context.PROVIDER_URL);
    // Qpid JMS lets the provider URL name a file of further entries.
    if (provider.endsWith(".properties")
        && (provider.startsWith("file:") || !provider.contains("://"))) {
      values.keySet().removeIf(Context.PROVIDER_URL::equalsIgnoreCase);
      addAll(load(provider));
    }
  }

  private void addAll(Map<?, ?> entries) {
    entries.forEach(
        (key, value) -> {
          if (key instanceof String name) {
            // JNDI allows a password as a char[]. That never comes from a file, so it is not
            // cleaned.
            values.put(
                clean(name),
                value instanceof char[] password ? new String(password) : clean(value.toString()));
          }
        });
  }

  private static Properties load(String location) throws NamingException {
    try (InputStream in =
        Files.newInputStream(
            location.startsWith("file:/")
                ? Path.of(URI.create(location))
                : Path.of(location.replaceFirst("^file:", "")))) {
      Properties file = new Properties();
      file.load(in);
      return file;
    } catch (IOException | IllegalArgumentException e) {
      throw AdministeredObjects.refusal(
          "The file that " + Context.PROVIDER_URL + " names",
          new IOException("Give the path of a file that can be read: " + Printable.reason(e), e));
    }
  }

  /**
   * Trims text and repairs its encoding. The JDK reads a properties file as Latin-1, which garbles
   * UTF-8 and its byte-order mark.
   */
  private static String clean(String text) {
    try {
      return Printable.trim(
          StandardCharsets.UTF_8
              .newDecoder()
              .decode(
                  StandardCharsets.ISO_8859_1.newEncoder().encode(java.nio.CharBuffer.wrap(text)))
              .toString());
    } catch (CharacterCodingException wasNotGarbled) {
      return Printable.trim(text);
    }
  }

  /** Returns an entry's expanded value, or an empty string if it is absent. */
  String get(String key) throws NamingException {
    for (Map.Entry<String, String> each : values.entrySet()) {
      if (each.getKey().equalsIgnoreCase(key)) {
        return expand(key, each.getValue());
      }
    }
    return "";
  }

  /** The entries whose keys start with a prefix, by the rest of their keys. */
  Map<String, String> under(String prefix) throws NamingException {
    Map<String, String> found = new LinkedHashMap<>();
    for (Map.Entry<String, String> each : values.entrySet()) {
      if (each.getKey().regionMatches(true, 0, prefix, 0, prefix.length())) {
        found.put(each.getKey().substring(prefix.length()), expand(each.getKey(), each.getValue()));
      }
    }
    return found;
  }

  Set<String> keys() {
    return values.keySet();
  }

  private String expand(String key, String value) throws NamingException {
    Matcher variable = VARIABLE.matcher(value);
    StringBuilder expanded = new StringBuilder();
    while (variable.find()) {
      String name = variable.group(1);
      String text =
          Stream.of(
                  System.getProperty(name),
                  System.getenv(name),
                  values.get(name),
                  variable.group(2))
              .filter(Objects::nonNull)
              .findFirst()
              .orElseThrow(
                  () ->
                      new ConfigurationException(
                          "The entry "
                              + Printable.quote(key)
                              + " uses a ${variable} that is not a system property, an environment variable or an entry"));
      variable.appendReplacement(expanded, Matcher.quoteReplacement(text));
    }
    return variable.appendTail(expanded).toString();
  }
}
