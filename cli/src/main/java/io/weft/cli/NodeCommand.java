package io.weft.cli;

import io.weft.cli.config.NodeConfig;
import io.weft.cli.config.SettingNames;
import io.weft.cli.process.Console;
import io.weft.cli.process.ShutdownSignal;
import io.weft.cli.process.UncaughtErrors;
import io.weft.core.settings.Endpoint;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Printable;
import io.weft.core.settings.ReplicaSettings;
import io.weft.core.settings.Setting;
import io.weft.core.tls.Tls;
import io.weft.node.Node;
import io.weft.node.RunningNode;
import io.weft.node.access.Users;
import io.weft.node.audit.AuditLog;
import io.weft.node.hello.ListeningPort;
import io.weft.replication.Replica;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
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
    description = {
      "Runs a node in the foreground.",
      "A flag counts over its variable, as in WEFT_MEMORY_LIMIT, and that over the file."
    },
    modelTransformer = NodeCommand.SettingFlags.class)
final class NodeCommand implements Callable<Integer> {
  /** What the line with the node's URL starts with. */
  static final String READY = "weft node ready at ";

  private static final Logger LOG = System.getLogger("io.weft.node");

  @Spec private CommandSpec spec = CommandSpec.create();

  @Option(
      names = "--config",
      paramLabel = "FILE",
      description = "A file of name = value lines. Default: " + SettingNames.CONFIG_VARIABLE + ".")
  private @Nullable Path file;

  @Option(names = "--check", description = "Prints the settings in force, and does not start.")
  private boolean check;

  @Override
  public Integer call() throws IOException, InterruptedException {
    Console console = Main.console(spec);
    NodeConfig config = read(console);
    if (check) {
      config.warnings().forEach(console.err()::println);
      for (String line : config.describe()) {
        console.println(line);
      }
      checkAccess(config);
    } else {
      config.warnings().forEach(warning -> LOG.log(Level.WARNING, warning));
      serve(config, console);
    }
    return 0;
  }

  private NodeConfig read(Console console) {
    NodeConfig config = new NodeConfig();
    try {
      Path named =
          file != null
              ? file
              : console.variable(SettingNames.CONFIG_VARIABLE).map(Path::of).orElse(null);
      if (named != null) {
        config.addFile(named);
      }
      config.addEnvironment(console.environment());
      for (Setting<?> setting : SettingNames.ALL) {
        String text = spec.findOption(SettingNames.flag(setting)).getValue();
        if (text != null) {
          config.addFlag(setting, text);
        }
      }
      config.chooseDataFolder();
    } catch (IOException | IllegalArgumentException e) {
      throw new ParameterException(spec.commandLine(), Printable.reason(e), e);
    }
    return config;
  }

  private static void checkAccess(NodeConfig config) throws IOException {
    boolean hasUsers = Users.of(config.settings()).areRequired();
    try {
      Tls.ofNode(config.settings());
      AuditLog.check(config.settings());
      ListeningPort.checkExposure(
          config.address(), hasUsers, config.settings().get(NodeSettings.ALLOW_ANONYMOUS));
      if (ReplicaSettings.wantsReplica(config.settings())) {
        Replica.check(config.settings(), config.address());
      } else {
        Node.checkPartitions(config.settings());
      }
    } catch (IOException e) {
      throw new IOException("The node would not start: " + Printable.reason(e), e);
    }
  }

  private static void serve(NodeConfig config, Console console)
      throws IOException, InterruptedException {
    // The JDK's HTTP server has only limits for the whole JVM, which an embedded node must not
    // set.
    System.getProperties().putIfAbsent("jdk.httpserver.maxConnections", "4096");
    System.getProperties().putIfAbsent("sun.net.httpserver.maxReqHeaderSize", "65536");
    UncaughtErrors.haltProcess();
    RunningNode node =
        ReplicaSettings.wantsReplica(config.settings())
            ? Replica.start(config.settings(), config.address())
            : Node.start(config.settings(), config.address());
    ShutdownSignal.onRequest(node::close);
    String data = config.settings().get(NodeSettings.DATA);
    LOG.log(
        Level.INFO,
        data.isEmpty()
            ? "With --in-memory, persistent messages last only as long as this node"
            : "The data folder is " + Printable.quote(Path.of(data).toAbsolutePath().toString()));
    InetSocketAddress bound = node.address();
    console.println(
        READY + new Endpoint("weft", bound.getAddress().getHostAddress(), bound.getPort()));
    Throwable failure = node.awaitStop();
    if (failure != null) {
      throw new IOException("The node stopped: " + Printable.reason(failure), failure);
    }
    LOG.log(Level.INFO, "The node has stopped cleanly");
  }

  /** Gives the command a flag for each of the node's settings. */
  static final class SettingFlags implements IModelTransformer {
    @Override
    public CommandSpec transform(CommandSpec command) {
      SettingNames.ALL.forEach(setting -> command.addOption(option(setting)));
      return command;
    }

    private static OptionSpec option(Setting<?> setting) {
      String byDefault = setting.defaultText();
      String help = setting.meaning() + (byDefault.isEmpty() ? "" : " Default: " + byDefault + ".");
      OptionSpec.Builder option =
          OptionSpec.builder(SettingNames.flag(setting))
              .type(String.class)
              .description(help.replace("%", "%%"));
      Object value = setting.parse(byDefault);
      if (value instanceof Boolean) {
        return option.arity("0..1").fallbackValue("true").paramLabel("BOOL").build();
      }
      String label = value instanceof Number ? "N" : "TEXT";
      return option.paramLabel(setting.isPath() ? "PATH" : label).build();
    }
  }
}
