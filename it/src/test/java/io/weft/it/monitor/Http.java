package io.weft.it.monitor;

import io.weft.it.TestNode;
import io.weft.it.TestUsers;
import java.io.EOFException;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.net.SocketFactory;

/** An answer to a request that is sent exactly as it is written. */
record Http(int status, String head, String body) {
  static Http get(String page, String path, String... headers) throws IOException {
    return ask(SocketFactory.getDefault(), page, "GET " + path, headers);
  }

  static Http ask(SocketFactory sockets, String page, String line, String... headers)
      throws IOException {
    try (Socket socket = open(sockets, page)) {
      String lines = Stream.of(headers).map(each -> each + "\r\n").collect(Collectors.joining());
      write(socket, line + " HTTP/1.0\r\n" + lines + "\r\n");
      String[] parts =
          new String(socket.getInputStream().readAllBytes(), StandardCharsets.UTF_8)
              .split("\r\n\r\n", 2);
      if (parts.length < 2) {
        throw new EOFException("There was no answer");
      }
      return new Http(
          Integer.parseInt(parts[0].substring(9, 12)), parts[0].toLowerCase(Locale.ROOT), parts[1]);
    }
  }

  static Socket open(SocketFactory sockets, String page) throws IOException {
    Socket socket = sockets.createSocket("127.0.0.1", URI.create(page).getPort());
    socket.setSoTimeout((int) TestNode.PATIENCE_MILLIS);
    return socket;
  }

  /** -1 if the server has closed or reset the connection. */
  static int firstByte(Socket socket) throws IOException {
    try {
      return socket.getInputStream().read();
    } catch (SocketException reset) {
      return -1;
    }
  }

  static void write(Socket socket, String text) throws IOException {
    socket.getOutputStream().write(text.getBytes(StandardCharsets.UTF_8));
  }

  static String login(String user) {
    return login(user, TestUsers.password(user));
  }

  static String login(String user, String password) {
    return "Authorization: Basic "
        + Base64.getEncoder()
            .encodeToString((user + ":" + password).getBytes(StandardCharsets.UTF_8));
  }
}
