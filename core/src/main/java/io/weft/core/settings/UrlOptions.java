package io.weft.core.settings;

import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Collects a connection's options, Weft's own and other providers'. No error or warning repeats a
 * value, which may be a password.
 */
final class UrlOptions {
  private static final Map<String, Setting<?>> BY_KEY =
      Stream.of(ClientSettings.ALL, NodeSettings.ALL, List.<Setting<?>>of(NodeSettings.LISTEN))
          .flatMap(List::stream)
          .distinct()
          .collect(Collectors.toMap(each -> ForeignOptions.key(each.name()), each -> each));

  private final @Nullable String node;
  private final Map<Setting<?>, String> inUrl = new HashMap<>();
  private final List<String> warnings = new ArrayList<>();
  private final List<Unknown> unknown = new ArrayList<>();
  private Settings settings = Settings.DEFAULTS;

  /** An option that is not Weft's. {@code shown} is its name in errors and warnings. */
  private record Unknown(String shown, String key, String value) {}

  /** Takes the name of the embedded node, if the URL is a {@code vm://} one. */
  UrlOptions(@Nullable String node) {
    this.node = node;
  }

  /** Reads what follows a question mark. */
  void addQuery(String query) {
    Set<String> names = new HashSet<>();
    boolean afterPassword = false;
    for (String option : query.split("[&;]", -1)) {
      if (!option.isBlank()) {
        String[] parts = option.split("=", 2);
        Setting.require(parts.length == 2, "An option has no value; write each as name=value");
        String name = decode(parts[0]).strip();
        String value = decode(parts[1].strip());
        String key = ForeignOptions.key(name);
        Setting.require(
            key.endsWith("password") || !ForeignOptions.hidesSecurityOption(value),
            "A security option is part of another option's value; put '&' before it");
        // An unknown name may be the rest of a password that holds a separator.
        Setting<?> setting = add(name, value, afterPassword);
        if (setting != null) {
          checkRepeat(setting, value, names.add(name.toLowerCase(Locale.ROOT)));
        }
        afterPassword = key.endsWith("password") || (afterPassword && setting == null);
      }
    }
  }

  /**
   * Rejects conflicting values for one setting, except for a number that is given under another
   * name or for another node. Other providers have a timeout for each layer and each node, where
   * Weft has one.
   */
  private void checkRepeat(Setting<?> setting, String value, boolean inNewPlace) {
    if (!inUrl.computeIfAbsent(setting, first -> value).equals(value)) {
      Setting.require(
          inNewPlace && settings.get(setting) instanceof Number,
          setting.name() + " is given twice");
      warnings.add("Several options set " + setting.name() + ", and the last one counts.");
    }
  }

  /** Sets an option, whatever was given for it before. */
  void override(String name, String value) {
    add(name.strip(), value, false);
  }

  private @Nullable Setting<?> add(String name, String value, boolean secret) {
    Setting.require(name.matches("[\\w.-]{1,100}"), "An option's name is missing or malformed");
    String key = ForeignOptions.key(name);
    Setting<?> setting = BY_KEY.getOrDefault(key, ForeignOptions.alias(key));
    if (setting == null) {
      String shown = secret ? "after the password" : Printable.quote(name);
      unknown.add(new Unknown(shown, key, value.strip()));
      return null;
    }
    Setting.require(
        isAllowed(setting),
        setting.name() + " is a node's setting, which only a vm:// URL can give");
    String text = setting.isSecret() ? value : ForeignOptions.value(key, setting, value.strip());
    try {
      Objects.requireNonNull(setting.parser().apply(text));
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(name + " must be " + e.getMessage(), e);
    }
    settings = settings.with(setting, text);
    return setting;
  }

  private boolean isAllowed(Setting<?> setting) {
    return node != null || ClientSettings.ALL.contains(setting);
  }

  private static String decode(String text) {
    Setting.require(
        !Pattern.compile("%(?!\\p{XDigit}{2})").matcher(text).find(),
        "A '%' in an option needs two hexadecimal digits after it; write '%' itself as %25");
    // A plus means a space only in web forms.
    return URLDecoder.decode(text.replace("+", "%2B"), StandardCharsets.UTF_8);
  }

  /** For a URL in which some node, or every node, has a scheme that means TLS. */
  void askForTls(boolean everyNode) {
    if (everyNode) {
      settings = settings.withDefault(TlsSettings.SSL_ENABLED, "true");
    }
    Setting.require(
        settings.get(TlsSettings.SSL_ENABLED),
        everyNode
            ? "The scheme asks for TLS, and sslEnabled turns it off; remove one of them"
            : "Only some of the nodes ask for TLS; a connection uses it for all or for none");
  }

  /** Judges the options that are not Weft's, once all are known, and returns the settings. */
  Settings finish() {
    if (NodeSettings.CLASSIC_NODE.equals(node) && settings.get(NodeSettings.DATA).isEmpty()) {
      takeClassicStore();
    }
    take("broker.deleteallmessagesonstartup").ifPresent(this::checkNothingToDelete);
    take("redeliverypolicy.maxredeliveries")
        .ifPresent(limit -> settings = ForeignOptions.withQpidRedeliveries(settings, limit));
    // A class list overrides trustAllPackages, so that the safer of the two applies.
    settings = ForeignOptions.withClassLists(settings);
    for (Unknown each : unknown) {
      if (ForeignOptions.turnsPrefetchOff(each.key(), each.value())) {
        settings = settings.withDefault(ClientSettings.CONSUMER_WINDOW_SIZE, "0");
      } else if (ForeignOptions.trustsAllPackages(each.key(), each.value())) {
        settings = settings.withDefault(ClientSettings.DESERIALIZATION_ALLOW_LIST, "*");
      } else if (!ForeignOptions.isHonoured(each.key(), each.value(), settings)) {
        Optional<String> refusal =
            suggestion(each.key()).or(() -> ForeignOptions.objection(each.key(), each.value()));
        if (refusal.isPresent()) {
          throw new IllegalArgumentException("The option " + each.shown() + " " + refusal.get());
        }
        warnings.add("The option " + each.shown() + " means nothing to Weft, and is ignored.");
      }
    }
    TlsSettings.checkNotForgotten(settings);
    return settings;
  }

  /** Reads the options by which ActiveMQ Classic says whether and where it keeps messages. */
  private void takeClassicStore() {
    take(NodeSettings.PERSISTENT.name())
        .ifPresent(value -> settings = settings.with(NodeSettings.PERSISTENT, value));
    if (settings.get(NodeSettings.PERSISTENT)) {
      Setting.require(
          !settings.isGiven(NodeSettings.DATA),
          "data is empty; name a folder, or write broker.persistent=false to run without one");
      take("broker.datadirectory")
          .map(parent -> Path.of(parent, NodeSettings.CLASSIC_FOLDER).toString())
          .ifPresent(data -> settings = settings.with(NodeSettings.DATA, data));
    }
  }

  private void checkNothingToDelete(String deletes) {
    Setting.require(
        deletes.equalsIgnoreCase("false")
            || node == null
            || NodeSettings.dataOfEmbedded(node, settings).isEmpty(),
        "The option broker.deleteAllMessagesOnStartup asks for what Weft lacks: a node that empties its journal. Run the node without one, by broker.persistent=false");
  }

  /** Removes an option from the unknown ones, and returns its last value. */
  private Optional<String> take(String key) {
    List<Unknown> found = unknown.stream().filter(each -> each.key().equals(key)).toList();
    unknown.removeAll(found);
    return found.stream().map(Unknown::value).reduce((earlier, later) -> later);
  }

  List<String> warnings() {
    return warnings;
  }

  private Optional<String> suggestion(String key) {
    return Spelling.nearest(
            key, BY_KEY.values().stream().filter(this::isAllowed).map(Setting::name).toList())
        .filter(name -> !ForeignOptions.isLookAlike(key))
        .map(name -> "is unknown; did you mean " + name + "?");
  }
}
