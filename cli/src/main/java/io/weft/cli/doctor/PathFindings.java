package io.weft.cli.doctor;

import io.weft.core.metric.ProcessMetric;
import io.weft.core.settings.Printable;
import io.weft.rdma.Checkup.Finding;
import io.weft.rdma.link.LinkFacts;
import java.util.Map;

/** Words what the doctor has seen of a path, with the remedy for each fault. */
final class PathFindings {
  static final String NO_NODE_REMEDY =
      "Check the URL, the login and the TLS options, and that the node's TCP port is open to this"
          + " host.";
  static final String NO_RDMA_REMEDY =
      "Run weft doctor without --url on both hosts, and try rping between them. On RoCE let UDP port"
          + " 4791 through, and on iWARP the node's rdmaPorts. With TLS, both ends need"
          + " trustedFabric=true.";
  static final String NO_DESTINATION_REMEDY =
      "The user needs the rights create, send and consume on temporary:#. If it has them, see the"
          + " node's log.";
  static final String TRANSFER_REMEDY =
      "See the node's log, and run weft doctor without --url on both hosts. If ib_send_bw -R -a and"
          + " ib_read_bw -R -a work between them, report a bug in Weft and attach the report.";
  static final String LOAD_REMEDY =
      "Single messages got through, so look for packets lost under load: see the port's counters in"
          + " the report, and the switches' flow control. If there are none, see the node's log.";

  private static final int LARGEST_MTU = 4096;

  /** More than a message's headers and its frame add to its body. */
  private static final int HEADERS = 200;

  private static final String NODE_MEMORY_REMEDY =
      "Raise the node's locked-memory limit (ulimit -l, or LimitMEMLOCK under systemd).";
  private static final String NO_MULTICAST = "Topics still work, but notices come over each link. ";

  private PathFindings() {}

  static Finding link(LinkFacts link) {
    return Finding.ok(
        "link",
        "%s/%s, from %s to %s; inline up to %s, Reads in flight %s, acknowledgement timeout %s"
            .formatted(
                link.device(),
                link.port(),
                link.local().getHostAddress(),
                link.peer().getHostAddress(),
                ifKnown(link.inlineBytes(), " bytes"),
                ifKnown(link.readsInFlight(), ""),
                ifKnown(link.ackTimeoutMillis(), " ms")));
  }

  private static String ifKnown(long number, String unit) {
    return number < 0 ? "unknown" : number + unit;
  }

  static Finding trafficClass(int value) {
    return Finding.ok(
        "traffic class",
        "%s (DSCP %s) on this end's queue pair. On RoCE, the node's rdmaTrafficClass must name the class that the switches keep lossless"
            .formatted(value, value >> 2));
  }

  /** For a path that has carried a message of more than a packet, both ways. */
  static Finding mtu(int pathMtu) {
    String passed =
        "packets carry up to " + pathMtu + " bytes, and full ones got through both ways";
    return Finding.ok(
        "MTU",
        pathMtu < LARGEST_MTU
            ? passed + ". On RoCE, an MTU of 4200 on hosts and switches allows 4096"
            : passed);
  }

  /**
   * The remedy when messages of one size failed, after those of a smaller size had passed.
   *
   * @param pathMtu -1 if it is not known
   */
  static String remedyForSize(int passed, int failed, int pathMtu) {
    boolean firstFullPackets = passed > 0 && passed < pathMtu && failed + HEADERS > pathMtu;
    return firstFullPackets
        ? "Smaller packets got through, so something on the path probably drops those of %s bytes. Give every switch and router the hosts' MTU, or lower the MTU of both hosts' interfaces."
            .formatted(pathMtu)
        : TRANSFER_REMEDY;
  }

  /**
   * Judges how a large message went to the node and back.
   *
   * @param read how many bytes this process fetched by Read
   * @param sent how many it sent because the node was not to read them
   */
  static Finding largeMessages(int size, long read, long sent) {
    boolean nodeRead = sent < size / 2;
    boolean clientRead = read > size / 2;
    if (nodeRead && clientRead) {
      return Finding.ok("large messages", "they went by RDMA Read, both ways");
    }
    String way = nodeRead ? "from the node" : clientRead ? "to the node" : "in both directions";
    return Finding.warning(
        "large messages",
        "They went by sends " + way + ", which is slower than by RDMA Read.",
        "Raise the locked-memory limit here and at the node (ulimit -l, or LimitMEMLOCK under"
            + " systemd).");
  }

  static Finding ringRead(int bytes, int capacity) {
    return Finding.ok(
        "ring",
        "Reads of up to %s bytes from a topic's ring of %s arrived intact"
            .formatted(bytes, Printable.size(capacity)));
  }

  static Finding ringNotShared() {
    return Finding.warning(
        "ring",
        "The node did not let this client read a topic's ring, so topics come over the link.",
        "The node's log says why. It may need more locked memory (ulimit -l), or more ringMemory.");
  }

  static Finding ringNotPinned(String reason) {
    return Finding.warning(
        "ring", reason, "Topics come over the link until this host allows more locked memory.");
  }

  static Finding multicast(boolean hasJoined, boolean hasHeard) {
    if (hasHeard) {
      return Finding.ok("multicast", "a notice from the node arrived");
    }
    return hasJoined
        ? Finding.warning(
            "multicast",
            "A group was joined, but no notice from the node arrived.",
            NO_MULTICAST
                + "Between subnets that is expected. Within one, check the switches' IGMP snooping"
                + " and querier, and this host's firewall.")
        : Finding.warning(
            "multicast",
            "The node has notices=link, or one of the hosts cannot join a group.",
            NO_MULTICAST
                + "If that is not intended, run weft doctor without --url on both hosts. On iWARP,"
                + " start the node with --notices udp.");
  }

  /** Judges the node's metrics. A node does not tell its limit, only whether it has met it. */
  static Finding nodeMemory(Map<String, Long> metrics) {
    String subject = "locked memory at the node";
    long pinned = metrics.getOrDefault(ProcessMetric.PINNED_BYTES.name(), 0L) >> 10;
    long refusals = metrics.getOrDefault(ProcessMetric.PIN_REFUSALS.name(), 0L);
    return refusals == 0
        ? Finding.ok(subject, pinned + " KiB are pinned, and no registration has been refused")
        : Finding.warning(
            subject,
            "%s KiB are pinned. Registrations refused since the node started: %s."
                .formatted(pinned, refusals),
            NODE_MEMORY_REMEDY);
  }
}
