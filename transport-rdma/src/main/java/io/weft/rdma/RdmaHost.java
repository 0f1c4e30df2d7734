package io.weft.rdma;

import io.weft.rdma.Checkup.Finding;
import io.weft.rdma.cm.ConnectListener;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** A host's RDMA devices, ports and addresses. Only {@link #addresses} needs native code. */
record RdmaHost(String system, String architecture, Path root) {
  static final RdmaHost THIS =
      new RdmaHost(
          System.getProperty("os.name", ""), System.getProperty("os.arch", ""), Path.of("/"));

  static final Finding NO_ADDRESS =
      Finding.failed(
          "addresses",
          "No active RDMA port has an IP address.",
          "Give its network interface one (on InfiniBand, load ib_ipoib first), and check that the"
              + " device's provider is installed (on Debian: ibverbs-providers).");

  /** The architectures whose C structs are laid out as the binding expects. */
  private static final Set<String> ARCHITECTURES = Set.of("amd64", "aarch64", "ppc64le", "riscv64");

  /** A device's port, as sysfs describes it. */
  record Port(String device, String number, String state, String linkLayer, String rate) {
    boolean isActive() {
      return state.equals("ACTIVE");
    }

    String name() {
      return device + "/" + number;
    }
  }

  /** The first thing that rules RDMA out, short of loading its libraries. */
  Optional<Finding> obstacle() {
    if (!isSupported()) {
      return failed(
          "system",
          "RDMA needs 64-bit Linux, and this is " + system + " on " + architecture + ".",
          "Use weft://, which falls back to shared memory or TCP.");
    }
    if (devices().isEmpty()) {
      return failed(
          "devices",
          "This host has no RDMA device (/sys/class/infiniband lists none).",
          "Load the card's driver, or use weft://, which falls back to shared memory or TCP.");
    }
    if (devices().stream().noneMatch(this::hasReliableConnections)) {
      return failed(
          "devices",
          "No RDMA device here has reliable connections, which EFA and usNIC lack.",
          "Use weft://, which falls back to shared memory or TCP.");
    }
    if (ports().stream().noneMatch(Port::isActive)) {
      return failed(
          "ports",
          "No RDMA port is active.",
          "Check the cable and the interface (rdma link), and on InfiniBand the subnet manager.");
    }
    if (!Files.isWritable(root.resolve("dev/infiniband/rdma_cm"))) {
      return failed(
          "devices",
          "/dev/infiniband/rdma_cm is missing or closed to this user.",
          "Load rdma_ucm, and give a container the devices in /dev/infiniband.");
    }
    return Optional.empty();
  }

  private static Optional<Finding> failed(String subject, String detail, String remedy) {
    return Optional.of(Finding.failed(subject, detail, remedy));
  }

  boolean isSupported() {
    return system.equals("Linux") && ARCHITECTURES.contains(architecture);
  }

  List<String> devices() {
    return list(folder(""));
  }

  /** The kernel's node types from 5 to 7 are usNIC and EFA. */
  private boolean hasReliableConnections(String device) {
    return !read(folder(device).resolve("node_type")).matches("[567]:.*");
  }

  List<Port> ports() {
    List<Port> ports = new ArrayList<>();
    for (String device : devices()) {
      for (String number : list(folder(device).resolve("ports"))) {
        Path port = folder(device).resolve("ports").resolve(number);
        String state = read(port.resolve("state")).replaceFirst("\\d+: ", "");
        ports.add(
            new Port(
                device,
                number,
                state,
                read(port.resolve("link_layer")),
                read(port.resolve("rate"))));
      }
    }
    return ports;
  }

  /**
   * The IP addresses of the active ports: IPv4, then IPv6, then link-local IPv4. Each address's
   * port is found by binding to it, which works on any kind of fabric.
   */
  List<InetAddress> addresses() throws IOException {
    List<String> active = ports().stream().filter(Port::isActive).map(Port::name).toList();
    List<InetAddress> candidates =
        NetworkInterface.networkInterfaces()
            .flatMap(NetworkInterface::inetAddresses)
            .filter(each -> !each.isLoopbackAddress())
            // A link-local IPv6 address means nothing to a peer without its interface's name.
            .filter(each -> each instanceof Inet4Address || !each.isLinkLocalAddress())
            .sorted(
                Comparator.comparing(InetAddress::isLinkLocalAddress)
                    .thenComparingInt(each -> each.getAddress().length))
            .toList();
    return candidates.stream().filter(each -> active.contains(portOf(each))).toList();
  }

  private static String portOf(InetAddress address) {
    try (ConnectListener probe = ConnectListener.bind(address)) {
      return probe.id().deviceName() + "/" + probe.id().devicePort();
    } catch (IOException notRdma) {
      return "";
    }
  }

  private Path folder(String device) {
    return root.resolve("sys/class/infiniband").resolve(device);
  }

  private static List<String> list(Path folder) {
    try (Stream<Path> entries = Files.list(folder)) {
      return entries.map(each -> each.getFileName().toString()).sorted().toList();
    } catch (IOException e) {
      return List.of();
    }
  }

  private static String read(Path file) {
    try {
      return Files.readString(file).strip();
    } catch (IOException e) {
      return "unknown";
    }
  }
}
