package io.weft.fallback.shm;

import io.weft.core.access.UserAccount;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Printable;
import io.weft.core.settings.Settings;
import io.weft.core.transport.Acceptor;
import io.weft.core.transport.PendingLink;
import io.weft.core.transport.Transport;
import io.weft.core.wait.Deadline;
import java.io.IOException;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds out whether shared memory works for this user on this host, for {@code weft doctor}. */
public final class ShmCheckup {
  private static final long PATIENCE_MILLIS = 10_000;

  /** The outcome of one check, which has a remedy only if it failed. */
  public record Result(String subject, String detail, @Nullable String remedy) {}

  private ShmCheckup() {}

  /** Makes a link to itself in each way, with the default settings. It never throws. */
  public static List<Result> run() {
    String folder = ShmTransport.folderOf(Settings.DEFAULTS);
    // The trial stays out of the folder in which a running node may have its socket.
    Settings settings = Settings.DEFAULTS.with(NodeSettings.SOCKET_FOLDER, folder);
    return List.of(
        tryLink("shared memory within one user", new ShmTransport(), settings, "files"),
        tryLink("shared memory between users", new MemfdTransport(), settings, "sealed memfds"),
        checkRunFolder(folder));
  }

  private static Result tryLink(
      String subject, Transport transport, Settings settings, String means) {
    try (Acceptor acceptor = transport.serve(settings, 1);
        SocketChannel unused = SocketChannel.open()) {
      PendingLink pendingLink = acceptor.prepareLink(unused, UserAccount.TRUSTED);
      try {
        transport
            .connect(pendingLink.offer(), unused, Deadline.afterMillis(PATIENCE_MILLIS))
            .close();
        pendingLink.complete().close();
      } finally {
        pendingLink.cancel();
      }
      return new Result(subject, "works, through " + means, null);
    } catch (IOException e) {
      return new Result(subject, "It does not work here.", "The reason: " + Printable.reason(e));
    }
  }

  private static Result checkRunFolder(String otherwise) {
    String subject = "shared memory between containers";
    Path run = MemfdTransport.RUN_FOLDER;
    if (!Files.isDirectory(run)) {
      return new Result(
          subject,
          "needs the node's socketFolder mounted in each; there is no %s, so by default that is %s"
              .formatted(run, otherwise),
          null);
    }
    return Files.isExecutable(run)
        ? new Result(subject, "needs " + run + " mounted in each", null)
        : new Result(
            subject,
            "This user may not enter " + run + ", where a node has its socket.",
            "Give that folder the mode 755, or add this user to its group.");
  }
}
