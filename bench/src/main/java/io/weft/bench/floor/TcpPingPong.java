package io.weft.bench.floor;

import io.weft.bench.measure.CpuMeter;
import io.weft.bench.measure.Crew;
import io.weft.bench.measure.Figures;
import io.weft.bench.measure.Outcome;
import io.weft.bench.measure.Probe;
import io.weft.bench.measure.Schedule;
import io.weft.cli.demo.NumberedMessages;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;

/** A round trip between two processes over one blocking socket on loopback. */
public final class TcpPingPong {
  private static final String ECHO = "echo";

  private TcpPingPong() {}

  public static Outcome measure(Probe probe) throws IOException, InterruptedException {
    return probe.run(probe.serve(TcpPingPong.class, ECHO).address(), TcpPingPong.class);
  }

  /** Echoes if it has an argument, and otherwise measures. */
  public static void main(String[] arguments) throws IOException {
    if (arguments.length > 0) {
      echo();
    } else {
      Probe.answer(TcpPingPong::ping);
    }
  }

  private static void echo() throws IOException {
    try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      System.out.println(Probe.READY + server.getLocalPort());
      try (Socket socket = server.accept()) {
        socket.setTcpNoDelay(true);
        socket.getInputStream().transferTo(socket.getOutputStream());
      }
    }
  }

  private static Figures ping(String port, Schedule schedule) throws Exception {
    byte[] body = new byte[NumberedMessages.SIZE];
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), Integer.parseInt(port))) {
      socket.setTcpNoDelay(true);
      OutputStream out = socket.getOutputStream();
      DataInputStream in = new DataInputStream(socket.getInputStream());
      return Crew.timesOf(
          schedule,
          CpuMeter.NONE,
          () -> {
            out.write(body);
            in.readFully(body);
          });
    }
  }
}
