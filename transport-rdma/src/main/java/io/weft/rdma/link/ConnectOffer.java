package io.weft.rdma.link;

import io.weft.core.codec.Decoder;
import io.weft.core.codec.Encoder;
import io.weft.core.codec.MalformedException;
import io.weft.rdma.cm.LinkTerms;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;

/**
 * The node's offer in the hello: the RDMA addresses that a client may connect to, best first, and
 * as many tokens. The client spends one token on each attempt, in their order.
 *
 * <pre>
 * long, long  the first token
 * byte        how many addresses; for each, its bytes and an int port
 *             A node that knows only {@link LinkShape#FIXED} ends here, and its one token serves every attempt
 * int         the traffic class
 * byte        the acknowledgement time-out
 * long, long  each further token
 * </pre>
 */
record ConnectOffer(
    List<Token> tokens, List<InetSocketAddress> addresses, LinkTerms terms, LinkShape shape) {
  static final int MOST_ADDRESSES = 16;

  ConnectOffer(List<Token> tokens, List<InetSocketAddress> addresses, LinkTerms terms) {
    this(tokens, addresses, terms, LinkShape.GROWING);
  }

  byte[] encode() {
    Encoder out = tokens.get(0).write(new Encoder(64)).putByte(addresses.size());
    addresses.forEach(each -> out.putBytes(each.getAddress().getAddress()).putInt(each.getPort()));
    out.putInt(terms.trafficClass()).putByte(terms.ackTimeout());
    tokens.stream().skip(1).forEach(token -> token.write(out));
    return out.toArray();
  }

  static ConnectOffer decode(byte[] bytes) throws IOException {
    try {
      Decoder in = new Decoder(bytes);
      List<Token> tokens = new ArrayList<>(List.of(Token.read(in)));
      int count = in.getByte();
      if (count < 1 || count > MOST_ADDRESSES) {
        throw new MalformedException("it has " + count + " addresses");
      }
      List<InetSocketAddress> addresses = new ArrayList<>();
      while (addresses.size() < count) {
        byte[] ip = Objects.requireNonNullElse(in.getBytes(), new byte[0]);
        addresses.add(new InetSocketAddress(InetAddress.getByAddress(ip), in.getInt()));
      }
      if (in.remaining() == 0) {
        return new ConnectOffer(
            Collections.nCopies(count, tokens.get(0)),
            addresses,
            LinkTerms.DEFAULT,
            LinkShape.FIXED);
      }
      LinkTerms terms = new LinkTerms(in.getInt(), in.getByte());
      while (tokens.size() < count) {
        tokens.add(Token.read(in));
      }
      return new ConnectOffer(tokens, addresses, terms);
    } catch (MalformedException | UnknownHostException | IllegalArgumentException e) {
      throw new IOException("The node's RDMA offer is malformed: " + e.getMessage(), e);
    }
  }
}
