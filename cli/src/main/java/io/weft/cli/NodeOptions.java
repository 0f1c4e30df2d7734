package io.weft.cli;

import io.weft.cli.process.Console;
import io.weft.client.io.ThreadedDriver;
import io.weft.core.settings.ClientSettings;
import io.weft.core.settings.ConnectionUrl;
import io.weft.core.settings.Endpoint;
import io.weft.core.settings.LogOnce;
import io.weft.core.settings.Printable;
import io.weft.core.settings.Setting;
import io.weft.core.settings.Settings;
import io.weft.jms.WeftConnectionFactory;
import io.weft.jms.error.Errors;
import io.weft.node.access.TextFile;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/**
 * The flags of every command that connects to a node. A flag overrides the URL's options, and those
 * override the environment.
 */
final class NodeOptions {
  private static final String DEFAULT_URL = "weft://127.0.0.1:" + Endpoint.DEFAULT_PORT;

  /**
   * Defaults that make a command fail where an application would keep trying, since a person is
   * waiting.
   */
  private static final Map<Setting<?>, String> IMPATIENT =
      Map.of(ClientSettings.RECONNECT_ATTEMPTS, "0", ClientSettings.SEND_TIMEOUT, "10000");

  @Spec(Spec.Target.MIXEE)
  private CommandSpec spec = CommandSpec.create();

  @Option(
      names = "--url",
      paramLabel = "URL",
      description = "The node's URL. Default: WEFT_URL, or " + DEFAULT_URL + ".")
  private @Nullable String url;

  @Option(names = "--user", paramLabel = "NAME", description = "Who logs in. Default: WEFT_USER.")
  private @Nullable String user;

  @Option(
      names = "--password-file",
      paramLabel = "FILE",
      description = "Its first line is the password. Default: WEFT_PASSWORD, or a prompt.")
  private @Nullable Path passwordFile;

  /** Kept, so that nobody is asked for the password twice. */
  private @Nullable Map<String, String> options;

  WeftConnectionFactory factory() throws IOException {
    Map<String, String> more = options();
    WeftConnectionFactory factory = new WeftConnectionFactory(url());
    factory.setOptions(more);
    return factory;
  }

  AdminConnection connect() throws IOException, JMSException {
    ConnectionUrl target = target();
    return new AdminConnection(Errors.get(() -> ThreadedDriver.connect(target)));
  }

  /**
   * Connects to read statistics: to the node or the leader, or else, without waiting for an
   * election, to a replica that is not the leader.
   */
  AdminConnection connectForStats() throws IOException, JMSException {
    ConnectionUrl target = target();
    return new AdminConnection(Errors.get(() -> ThreadedDriver.connectForStats(target)));
  }

  /** The URL with the login, and with the defaults of a command. */
  ConnectionUrl target() throws IOException {
    return ConnectionUrl.parse(url(), options());
  }

  private String url() {
    return url != null ? url : Main.console(spec).variable("WEFT_URL").orElse(DEFAULT_URL);
  }

  private Map<String, String> options() throws IOException {
    if (options == null) {
      Settings inUrl = parseUrl();
      Map<String, String> more = login(inUrl, Main.console(spec));
      IMPATIENT.forEach(
          (setting, value) -> {
            if (!inUrl.isGiven(setting)) {
              more.put(setting.name(), value);
            }
          });
      options = more;
    }
    return options;
  }

  private Settings parseUrl() {
    try {
      return ConnectionUrl.parse(url()).settings();
    } catch (IllegalArgumentException e) {
      throw misuse((url == null ? "WEFT_URL" : "--url") + " is wrong. " + Printable.reason(e));
    }
  }

  private Map<String, String> login(Settings inUrl, Console console) throws IOException {
    Map<String, String> login = new HashMap<>();
    String name = user;
    if (name == null && !inUrl.isGiven(ClientSettings.USER)) {
      name = console.variable("WEFT_USER").orElse(null);
    }
    if (name != null) {
      login.put(ClientSettings.USER.name(), name);
    } else if (inUrl.isGiven(ClientSettings.USER)) {
      name = inUrl.get(ClientSettings.USER);
    } else if (passwordFile != null) {
      throw misuse("--password-file needs --user or WEFT_USER");
    }
    if (passwordFile != null) {
      login.put(ClientSettings.PASSWORD.name(), firstLine(passwordFile));
    } else if (name != null && !inUrl.isGiven(ClientSettings.PASSWORD)) {
      login.put(ClientSettings.PASSWORD.name(), askFor(Printable.quote(name), console));
    } else if (url != null && inUrl.isGiven(ClientSettings.PASSWORD)) {
      LogOnce.warn("Others on this host can read a password in --url. Use WEFT_PASSWORD.");
    }
    return login;
  }

  private static String firstLine(Path file) throws IOException {
    List<String> lines = TextFile.readLines(file);
    if (lines.isEmpty() || lines.get(0).isEmpty()) {
      throw TextFile.mistake(file, 1, "there is no password");
    }
    return lines.get(0);
  }

  private String askFor(String name, Console console) {
    String remedy = "Set WEFT_PASSWORD, or give --password-file";
    return console
        .variable("WEFT_PASSWORD")
        .or(() -> console.prompt().apply("Password of " + name + ": "))
        .orElseThrow(() -> misuse("There is no password for " + name + ". " + remedy));
  }

  private ParameterException misuse(String problem) {
    return new ParameterException(spec.commandLine(), problem);
  }
}
