package io.weft.cli.migrate;

import io.weft.cli.Weft;
import io.weft.cli.config.NodeConfig;
import io.weft.core.message.Address;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Setting;
import io.weft.node.policy.Policies;
import io.weft.node.policy.Policy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** What {@code weft migrate} has made of a file, as a node would read it. */
record Migrated(Path folder, String report) {
  static Migrated classic(Path work, String inBroker, String... options) throws IOException {
    return of(
        work,
        "<beans><broker xmlns='http://activemq.apache.org/schema/core'>\n"
            + inBroker
            + "</broker></beans>",
        options);
  }

  static Migrated artemis(Path work, String inCore, String... options) throws IOException {
    return of(
        work,
        "<configuration xmlns:xi='http://www.w3.org/2001/XInclude'><core xmlns='urn:activemq:core'>\n"
            + inCore
            + "</core></configuration>",
        options);
  }

  static Migrated of(Path work, String xml, String... options) throws IOException {
    Weft.Outcome outcome = run(work, xml, options);
    return new Migrated(work.resolve("out"), outcome.success() + outcome.err());
  }

  static Weft.Outcome run(Path work, String xml, String... options) throws IOException {
    Path file = Files.writeString(work.resolve("in.xml"), xml);
    List<String> arguments =
        new ArrayList<>(
            List.of("migrate", file.toString(), "--into", work.resolve("out").toString()));
    arguments.addAll(List.of(options));
    return new Weft().run(arguments.toArray(String[]::new));
  }

  NodeConfig config() throws IOException {
    NodeConfig config = new NodeConfig();
    config.addFile(folder.resolve("weft.conf"));
    return config;
  }

  <T> T get(Setting<T> setting) throws IOException {
    return config().settings().get(setting);
  }

  Policies policies() throws IOException {
    Path file = Path.of(get(NodeSettings.POLICIES));
    return Policies.parse(config().settings(), file, Files.readAllLines(file));
  }

  Policy queue(String name) throws IOException {
    return policies().of(new Address(Address.Kind.QUEUE, name));
  }

  Policy topic(String name) throws IOException {
    return policies().of(new Address(Address.Kind.TOPIC, name));
  }

  /** A file's lines after its title. */
  List<String> lines(String name) throws IOException {
    return Files.readAllLines(folder.resolve(name)).stream().skip(1).toList();
  }
}
