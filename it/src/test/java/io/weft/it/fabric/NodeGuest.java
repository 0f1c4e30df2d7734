package io.weft.it.fabric;

import io.weft.core.settings.ConnectionUrl;
import io.weft.core.wait.Quietly;
import io.weft.node.Node;
import jakarta.jms.DeliveryMode;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.Stream;

/** The first guest of {@link MulticastWireTest}. It does what {@link ClientGuest} tells it to. */
final class NodeGuest {
  static final int ORDERS_PORT = 7000;

  /** Two on one interface, and one on a VLAN, which no notice from the others reaches. */
  static final List<String> ADDRESSES = List.of(Guests.FIRST, "192.0.2.11", "198.51.100.1");

  /** That of a second device, which has no wire. */
  private static final String OTHER_DEVICE = "203.0.113.1";

  private Node node;
  private Party publisher;

  private NodeGuest() {}

  public static void main(String[] none) throws Exception {
    ClientGuest.exitOnFailure();
    ThisGuest.run(
        """
        ip address add 192.0.2.11/24 dev eth0
        ip link add link eth0 name eth0.7 up type vlan id 7
        ip address add 198.51.100.1/24 dev eth0.7
        ip link add eth1 up multicast on type dummy
        ip address add 203.0.113.1/24 dev eth1
        rdma link add rxe1 type rxe netdev eth1
        """);
    NodeGuest guest = new NodeGuest();
    try (ServerSocket port = new ServerSocket(ORDERS_PORT);
        Socket orders = port.accept()) {
      BufferedReader in =
          new BufferedReader(
              new InputStreamReader(orders.getInputStream(), StandardCharsets.UTF_8));
      for (String line = in.readLine(); line != null; line = in.readLine()) {
        guest.obey(line.split(" ", 2)[0], line.split(" ", 2)[1]);
        String answer = guest.node.address().getPort() + "\n";
        orders.getOutputStream().write(answer.getBytes(StandardCharsets.UTF_8));
      }
    }
    guest.stop();
  }

  private void obey(String order, String rest) throws Exception {
    switch (order) {
      case "start" -> start(rest);
      case "run" -> ThisGuest.run(rest);
      case "paced", "burst" -> send(order.equals("paced"), rest.split(" "));
      case "mix" -> MixedStream.check(Stream.of(rest.split(" ")).map(this::url).toList());
      default -> throw new IllegalArgumentException(order);
    }
  }

  private String url(String start) {
    return start.replace("other-device", OTHER_DEVICE) + ":" + node.address().getPort();
  }

  private void start(String settings) throws IOException {
    stop();
    String url = "vm://wire?allowAnonymous=true&helloTimeout=" + Party.PATIENCE_MILLIS;
    node =
        Node.start(ConnectionUrl.parse(url + "&" + settings).settings(), new InetSocketAddress(0));
    publisher = new Party(url("tcp://127.0.0.1"));
  }

  private void stop() {
    Quietly.close(publisher);
    Quietly.close(node);
  }

  /** The words are the destination, the first number, the count and the size. */
  private void send(boolean paced, String[] words) {
    int first = Integer.parseInt(words[1]);
    int mode = paced ? DeliveryMode.PERSISTENT : DeliveryMode.NON_PERSISTENT;
    for (int number = first; number < first + Integer.parseInt(words[2]); number++) {
      publisher.send(words[0], number, Integer.parseInt(words[3]), mode);
    }
  }
}
