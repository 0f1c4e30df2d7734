package io.weft.cli;

import io.weft.core.settings.Endpoint;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Printable;
import io.weft.core.settings.Setting;
import io.weft.core.settings.Settings;
import io.weft.node.Node;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.net.InetSocketAddress;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.IModelTransformer;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Runs a node until the process is told to end. */
@Command(
    name = "node",
    description = "Runs a node in the foreground.",
    modelTransformer = NodeCommand.SettingFlags.class)
final class NodeCommand implements Callable<Integer> {
  /** What the line with the node's URL starts with. */
  static final String READY = "weft node ready at ";

  @Spec private CommandSpec spec = CommandSpec.create();

  @Option(
      names = "--bind",
      paramLabel = "ADDRESS",
      description = "The address to listen on. Default: ${DEFAULT-VALUE}.")
  private String bind = "127.0.0.1";

  @Option(
      names = "--port",
      paramLabel = "N",
      description = "The TCP port; 0 takes a free one. Default: ${DEFAULT-VALUE}.")
  private int port = Endpoint.DEFAULT_PORT;

  @Override
  public Integer call() throws IOException, InterruptedException {
    Settings settings = settings();
    // The JDK's HTTP server has only a limit for the whole JVM, which an embedded node must not
    // set.
    System.getProperties().putIfAbsent("jdk.httpserver.maxConnections", "4096");
    Node node = Node.start(settings, address());
    if (!settings.isGiven(NodeSettings.DATA)) {
      System.getLogger("io.weft.node")
          .log(Level.INFO, "Without --data, persistent messages last only as long as this node");
    }
    Runtime.getRuntime().addShutdownHook(new Thread(node::close, "weft-shutdown"));
    InetSocketAddress bound = node.address();
    System.out.println(
        READY + new Endpoint("weft", bound.getAddress().getHostAddress(), bound.getPort()));
    Throwable failure = node.awaitStop();
    if (failure != null) {
      throw new IOException("The node stopped: " + Printable.reason(failure), failure);
    }
    return 0;
  }

  private InetSocketAddress address() {
    if (port < 0 || port > 65_535) {
      throw misuse("--port must be from 0 to 65535, not " + port);
    }
    InetSocketAddress address = new InetSocketAddress(bind, port);
    if (address.isUnresolved()) {
      throw misuse("--bind must be an IP address or a known host, not " + Printable.quote(bind));
    }
    return address;
  }

  private Settings settings() {
    Settings settings = Settings.DEFAULTS;
    for (Setting<?> setting : NodeSettings.ALL) {
      String flag = flag(setting);
      String text = spec.findOption(flag).getValue();
      try {
        settings = text == null ? settings : settings.with(setting, text);
      } catch (IllegalArgumentException e) {
        throw misuse(Printable.reason(e).replaceFirst("^" + setting.name(), flag));
      }
    }
    return settings;
  }

  private ParameterException misuse(String problem) {
    return new ParameterException(spec.commandLine(), problem);
  }

  private static String flag(Setting<?> setting) {
    return "--" + setting.name().replaceAll("([a-z])([A-Z])", "$1-$2").toLowerCase(Locale.ROOT);
  }

  /** Gives the command a flag for each of the node's settings. */
  static final class SettingFlags implements IModelTransformer {
    @Override
    public CommandSpec transform(CommandSpec command) {
      NodeSettings.ALL.forEach(setting -> command.addOption(option(setting)));
      return command;
    }

    private static OptionSpec option(Setting<?> setting) {
      String byDefault = setting.defaultText();
      String help = setting.meaning() + (byDefault.isEmpty() ? "" : " Default: " + byDefault + ".");
      OptionSpec.Builder option =
          OptionSpec.builder(flag(setting)).type(String.class).description(help.replace("%", "%%"));
      Object value = setting.parse(byDefault);
      if (value instanceof Boolean) {
        return option.arity("0..1").fallbackValue("true").paramLabel("BOOL").build();
      }
      String label = value instanceof Number ? "N" : "TEXT";
      return option.paramLabel(setting.equals(NodeSettings.DATA) ? "DIR" : label).build();
    }
  }
}
