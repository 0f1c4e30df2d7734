package io.weft.fallback.shm;

import io.weft.core.access.UserAccount;
import io.weft.core.ring.Region;
import io.weft.core.transport.Acceptor;
import io.weft.core.transport.NodeLink;
import io.weft.core.transport.PendingLink;
import io.weft.fallback.memory.MemoryLink;
import java.io.IOException;
import java.nio.channels.SocketChannel;

/** A node's side of shared memory: it makes the files of links and rings. */
final class ShmAcceptor implements Acceptor {
  private final NodeFolder folder;

  ShmAcceptor(NodeFolder folder) {
    this.folder = folder;
  }

  @Override
  public PendingLink prepareLink(SocketChannel socket, UserAccount account) throws IOException {
    return new OpenFile(LinkFile.create(folder), socket);
  }

  @Override
  public Region allocate(int size) throws IOException {
    return folder.newFile(FileKind.RING, size);
  }

  @Override
  public void close() {
    folder.close();
  }

  private final class OpenFile implements PendingLink {
    private final LinkFile file;
    private final SocketChannel socket;
    private final byte[] offer;
    private boolean ended;

    OpenFile(LinkFile file, SocketChannel socket) {
      this.file = file;
      this.socket = socket;
      offer = file.offer();
    }

    @Override
    public byte[] offer() {
      return offer;
    }

    @Override
    public NodeLink complete() throws IOException {
      if (ended || !file.isJoined()) {
        cancel();
        throw new IOException("the client has not opened the link's file");
      }
      ended = true;
      // Both ends have it mapped, so the memory is freed when both have unmapped it or died.
      NodeFolder.unlink(file.path());
      return new ShmLink(file, MemoryLink.End.NODE, socket, new PathFiles(folder));
    }

    @Override
    public void cancel() {
      if (!ended) {
        ended = true;
        file.region().release();
      }
    }
  }
}
