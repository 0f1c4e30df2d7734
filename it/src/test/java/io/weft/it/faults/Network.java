package io.weft.it.faults;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A namespace for each replica and one for the clients, joined by a bridge in a further one. The
 * bridge drops packets in silence, as a broken network does.
 */
final class Network implements AutoCloseable {
  static final String CLIENTS = "clients";

  private static final List<String> HOSTS = List.of("a", "b", "c", CLIENTS, "d", "e");
  private static final String BRIDGE = "bridge";

  private final Map<String, Namespace> namespaces = new HashMap<>();

  static String address(String host) {
    return "198.51.100." + (1 + HOSTS.indexOf(host));
  }

  /** Matches the packets from one host to another. */
  static String packets(String from, String to) {
    return "ip saddr " + address(from) + " ip daddr " + address(to);
  }

  /** Matches the packets both ways between one host and some others. */
  static List<String> between(String host, List<String> others) {
    List<String> matches = new ArrayList<>();
    for (String other : others) {
      matches.addAll(List.of(packets(host, other), packets(other, host)));
    }
    return matches;
  }

  /** Matches all packets among these hosts. */
  static List<String> among(List<String> hosts) {
    return hosts.stream()
        .flatMap(from -> hosts.stream().filter(to -> !to.equals(from)).map(to -> packets(from, to)))
        .toList();
  }

  void build(List<String> machines) throws IOException, InterruptedException {
    Namespace bridge = add(BRIDGE);
    bridge.ip("link add hub type bridge", "link set hub up");
    bridge.nft(
        "add table bridge faults",
        "add chain bridge faults cuts { type filter hook forward priority 0; }");
    for (String host : Stream.concat(machines.stream(), Stream.of(CLIENTS)).toList()) {
      Namespace namespace = add(host);
      bridge.ip(
          "link add to-" + host + " type veth peer name wire netns " + namespace.pid(),
          "link set to-" + host + " master hub up");
      namespace.ip(
          "link set lo up", "address add " + address(host) + "/24 dev wire", "link set wire up");
    }
  }

  private Namespace add(String name) throws IOException {
    Namespace namespace = new Namespace();
    namespaces.put(name, namespace);
    return namespace;
  }

  List<String> launcher(String host) {
    return namespaces.get(host).launcher();
  }

  void drop(List<String> matches) throws IOException, InterruptedException {
    String[] rules =
        matches.stream()
            .map(match -> "add rule bridge faults cuts " + match + " drop")
            .toArray(String[]::new);
    namespaces.get(BRIDGE).nft(rules);
  }

  void heal() throws IOException, InterruptedException {
    namespaces.get(BRIDGE).nft("flush chain bridge faults cuts");
  }

  @Override
  public void close() throws IOException {
    for (Namespace namespace : namespaces.values()) {
      namespace.close();
    }
  }
}
