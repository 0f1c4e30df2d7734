package io.weft.cli.migrate;

import io.weft.cli.config.NodeConfig;
import io.weft.core.settings.Printable;
import io.weft.core.settings.Settings;
import io.weft.node.access.TextFile;
import io.weft.node.access.UsersFile;
import io.weft.node.policy.Policies;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The translation of one broker's file. Each exception's message is for users. */
public final class Migration {
  /** The name of the node's configuration file. */
  public static final String CONFIG = "weft.conf";

  static final String POLICIES = "policies.conf";
  static final String USERS = "users";

  private final Map<String, List<String>> files = new LinkedHashMap<>();
  private final List<String> report;

  /**
   * Reads and translates a file.
   *
   * @param properties the values of its placeholders
   */
  public Migration(Path file, Map<String, String> properties) throws IOException {
    Element root = XmlReader.read(file, properties);
    Element broker =
        findBroker(root)
            .orElseThrow(
                () ->
                    new IOException(
                        Printable.quote(file.toString())
                            + " has neither the <broker> of an activemq.xml nor the <core> of a broker.xml"));
    Drafts drafts = new Drafts();
    if (broker.name().equals("core")) {
      ArtemisBroker.translate(root, broker, drafts);
    } else {
      ClassicBroker.translate(broker, drafts);
    }
    add(CONFIG, "A node's settings", drafts.node().finish(drafts.users(), broker));
    add(
        POLICIES,
        "Policies for destinations; a later section overrides an earlier one",
        drafts.policies().finish());
    add(USERS, "Users and roles", drafts.users().finish());
    report = new Report(root).lines();
  }

  /** Finds the first broker, and marks the elements around it as read. */
  private static Optional<Element> findBroker(Element element) {
    // Artemis's bootstrap.xml has a broker too, which only names the broker.xml in its server.
    boolean isClassic =
        element.name().equals("broker")
            && element.children().stream().noneMatch(child -> child.name().equals("server"));
    if (element.raw().isEmpty() && (isClassic || element.name().equals("core"))) {
      return Optional.of(element.read());
    }
    for (Element child : element.children()) {
      Optional<Element> found = findBroker(child);
      if (found.isPresent()) {
        element.read();
        return found;
      }
    }
    return Optional.empty();
  }

  private void add(String name, String title, List<String> lines) {
    files.put(
        name,
        Stream.concat(Stream.of("# " + title + ". Written by weft migrate."), lines.stream())
            .toList());
  }

  /** One line for each thing that was not carried over exactly, and one for all the tuning. */
  public List<String> report() {
    return report;
  }

  /**
   * Writes the files, private to their owner, once the node's own parsers have accepted them all.
   * Returns their names.
   */
  public Set<String> writeInto(Path folder, boolean overwrites) throws IOException {
    for (String name : files.keySet()) {
      if (!overwrites && Files.exists(folder.resolve(name), LinkOption.NOFOLLOW_LINKS)) {
        throw new IOException(
            Printable.quote(folder.resolve(name).toString())
                + " exists. Name another folder with --into, or give --overwrite");
      }
    }
    Map<String, Path> drafts = new LinkedHashMap<>();
    try {
      Files.createDirectories(folder);
      for (Map.Entry<String, List<String>> file : files.entrySet()) {
        Path draft = Files.createTempFile(folder, file.getKey(), ".new");
        drafts.put(file.getKey(), draft);
        Files.write(draft, file.getValue());
      }
      for (Map.Entry<String, Path> draft : drafts.entrySet()) {
        check(draft.getKey(), draft.getValue());
      }
      for (Map.Entry<String, Path> draft : drafts.entrySet()) {
        Files.move(
            draft.getValue(), folder.resolve(draft.getKey()), StandardCopyOption.ATOMIC_MOVE);
      }
    } catch (FileSystemException e) {
      throw new IOException(
          "Cannot write into %s: it must be a folder in which this user may write"
              .formatted(Printable.quote(folder.toString())),
          e);
    } finally {
      for (Path draft : drafts.values()) {
        Files.deleteIfExists(draft);
      }
    }
    return files.keySet();
  }

  private static void check(String name, Path draft) throws IOException {
    try {
      switch (name) {
        case CONFIG -> new NodeConfig().addFile(draft);
        case POLICIES ->
            Policies.parse(Settings.DEFAULTS, Path.of(name), TextFile.readLines(draft));
        default -> UsersFile.parse(Path.of(name), TextFile.readLines(draft));
      }
    } catch (IOException e) {
      throw new IOException(
          "Nothing is written, since a node would refuse it: " + Printable.reason(e), e);
    }
  }
}
