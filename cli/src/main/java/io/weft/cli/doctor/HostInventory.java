package io.weft.cli.doctor;

import static io.weft.cli.doctor.SystemFiles.list;
import static io.weft.cli.doctor.SystemFiles.nameOf;
import static io.weft.cli.doctor.SystemFiles.read;

import io.weft.core.settings.Printable;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Describes a host for a bug report. It leaves out the environment and the JVM's flags, which may
 * hold passwords.
 */
public record HostInventory(Path root) {
  public static final HostInventory THIS = new HostInventory(Path.of("/"));

  private static final List<String> OF_DEVICE =
      List.of("node_desc", "node_type", "hca_type", "board_id", "fw_ver", "device/numa_node");
  private static final List<String> OF_PORT = List.of("state", "phys_state", "link_layer", "rate");
  private static final Pattern RDMA_LIBRARY = Pattern.compile("lib(ibverbs|rdmacm)\\.so[.\\d]*");

  /** The system, its limits, and its RDMA devices with their ports. */
  public List<String> describeWithin(long millis) {
    try {
      return TimeLimit.run(millis, this::describe);
    } catch (TimeLimit.StepException e) {
      return List.of("This host cannot be described. " + e.reason());
    }
  }

  List<String> describe() {
    List<String> lines = new ArrayList<>();
    lines.add("Java: " + System.getProperty("java.vm.name") + " " + Runtime.version());
    lines.add("system: " + System.getProperty("os.name") + " on " + System.getProperty("os.arch"));
    lines.add("distribution: " + valueIn("etc/os-release", "PRETTY_NAME="));
    lines.add("kernel: " + read(root.resolve("proc/version")));
    lines.add(
        "processors: "
            + Runtime.getRuntime().availableProcessors()
            + ", "
            + valueIn("proc/cpuinfo", "model name\\s*:"));
    lines.add("locked memory (soft, hard): " + valueIn("proc/self/limits", "Max locked memory"));
    lines.add("open files (soft, hard): " + valueIn("proc/self/limits", "Max open files"));
    for (Path device : list(devices())) {
      lines.add("device " + nameOf(device) + ": " + attributes(device, OF_DEVICE) + driver(device));
      for (Path port : list(device.resolve("ports"))) {
        lines.add("  port " + nameOf(port) + ": " + attributes(port, OF_PORT));
        interfacesOf(device, port).forEach(name -> lines.add("    " + describeInterface(name)));
      }
    }
    return lines;
  }

  /** The files of rdma-core that this process has loaded, whose names carry their versions. */
  public List<String> loadedLibraries() {
    return RDMA_LIBRARY
        .matcher(read(root.resolve("proc/self/maps")))
        .results()
        .map(MatchResult::group)
        .distinct()
        .sorted()
        .toList();
  }

  /** Whether a device is Soft-RoCE or Soft-iWARP. */
  boolean isSoftware(String device) {
    return read(devices().resolve(device).resolve("node_desc")).matches("rxe|Software iWARP.*");
  }

  /** A port's counters by name, which include its retransmissions and errors. */
  Map<String, Long> counters(String device, int port) {
    Path folder = portFolder(device, port);
    Map<String, Long> counters = new TreeMap<>();
    for (String group : List.of("counters", "hw_counters")) {
      for (Path file : list(folder.resolve(group))) {
        String value = read(file);
        if (value.matches("\\d{1,18}")) {
          counters.put(nameOf(file), Long.valueOf(value));
        }
      }
    }
    return counters;
  }

  /** The index of the RoCE v2 GID that stands for an address, if the port has one. */
  Optional<String> gidIndex(String device, int port, InetAddress address) {
    Path folder = portFolder(device, port);
    String digits = HexFormat.of().formatHex(address.getAddress());
    String gid = address instanceof Inet4Address ? "0".repeat(20) + "ffff" + digits : digits;
    return list(folder.resolve("gids")).stream()
        .filter(file -> read(file).replace(":", "").equals(gid))
        .map(SystemFiles::nameOf)
        .filter(index -> read(folder.resolve("gid_attrs/types").resolve(index)).equals("RoCE v2"))
        .findFirst();
  }

  private Path portFolder(String device, int port) {
    return devices().resolve(device).resolve("ports").resolve(Integer.toString(port));
  }

  private Path devices() {
    return root.resolve("sys/class/infiniband");
  }

  private String valueIn(String file, String label) {
    Matcher line = Pattern.compile("(?m)^" + label + "(.*)").matcher(read(root.resolve(file)));
    return line.find() ? line.group(1).replace("\"", "").strip().replaceAll(" +", " ") : "unknown";
  }

  private static String attributes(Path folder, List<String> names) {
    StringJoiner all = new StringJoiner(", ");
    for (String name : names) {
      Path file = folder.resolve(name);
      String value = read(file);
      if (!value.isEmpty()) {
        all.add(nameOf(file) + " " + Printable.quote(value));
      }
    }
    return all.toString();
  }

  private static String driver(Path device) {
    try {
      return ", driver " + nameOf(Files.readSymbolicLink(device.resolve("device/driver")));
    } catch (IOException none) {
      return "";
    }
  }

  /** On RoCE a port's GIDs name its interfaces. Otherwise they are those of the whole card. */
  private static List<String> interfacesOf(Path device, Path port) {
    List<String> named =
        list(port.resolve("gid_attrs/ndevs")).stream()
            .map(SystemFiles::read)
            .filter(name -> !name.isEmpty())
            .distinct()
            .toList();
    return named.isEmpty()
        ? list(device.resolve("device/net")).stream().map(SystemFiles::nameOf).toList()
        : named;
  }

  private String describeInterface(String name) {
    Path folder = root.resolve("sys/class/net").resolve(name);
    return "interface " + name + ": " + attributes(folder, List.of("operstate", "mtu"));
  }
}
