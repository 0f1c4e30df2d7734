package io.weft.rdma.link;

import io.weft.core.codec.Decoder;
import io.weft.core.codec.Encoder;
import io.weft.core.codec.MalformedException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The node's offer in the hello: the RDMA addresses that a client may connect to, and its token.
 *
 * <pre>
 * long, long  the token
 * byte        how many addresses; for each, its bytes and an int port
 * </pre>
 */
record ConnectOffer(Token token, List<InetSocketAddress> addresses) {
  static final int MOST_ADDRESSES = 16;

  byte[] encode() {
    Encoder out = new Encoder(64).putLong(token.high()).putLong(token.low());
    out.putByte(addresses.size());
    addresses.forEach(each -> out.putBytes(each.getAddress().getAddress()).putInt(each.getPort()));
    return out.toArray();
  }

  static ConnectOffer decode(byte[] bytes) throws IOException {
    try {
      Decoder in = new Decoder(bytes);
      Token token = new Token(in.getLong(), in.getLong());
      int count = in.getByte();
      if (count < 1 || count > MOST_ADDRESSES) {
        throw new MalformedException("it has " + count + " addresses");
      }
      List<InetSocketAddress> addresses = new ArrayList<>();
      while (addresses.size() < count) {
        byte[] ip = Objects.requireNonNullElse(in.getBytes(), new byte[0]);
        addresses.add(new InetSocketAddress(InetAddress.getByAddress(ip), in.getInt()));
      }
      return new ConnectOffer(token, addresses);
    } catch (MalformedException | UnknownHostException | IllegalArgumentException e) {
      throw new IOException("The node's RDMA offer is malformed: " + e.getMessage(), e);
    }
  }

  /** The addresses, starting with the one that the hello reached, if it is among them. */
  List<InetSocketAddress> preferring(@Nullable InetAddress reached) {
    return addresses.stream()
        .sorted(Comparator.comparing(each -> !each.getAddress().equals(reached)))
        .toList();
  }
}
