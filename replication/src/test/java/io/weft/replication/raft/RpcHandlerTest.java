package io.weft.replication.raft;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.awaitility.Awaitility.await;

import io.weft.core.codec.Decoder;
import io.weft.core.settings.ReplicaList;
import io.weft.replication.folder.Membership;
import io.weft.replication.folder.ReplicaFolder;
import io.weft.replication.folder.SnapshotStore;
import io.weft.replication.journal.Journals;
import io.weft.replication.journal.LocalJournal;
import io.weft.replication.wire.RpcKind;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto.AppendResult;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.FileChunkProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotReplyProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto.SnapshotChunkProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotResult;
import org.apache.ratis.proto.RaftProtos.RaftRpcRequestProto;
import org.apache.ratis.server.protocol.RaftServerProtocol;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.thirdparty.com.google.protobuf.MessageLite;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Ratis is stood in for by something that notes each call and agrees, once its disk lets it. */
class RpcHandlerTest {
  private static final RaftRpcRequestProto TO_ME =
      RaftRpcRequestProto.newBuilder().setReplyId(ByteString.copyFromUtf8("a")).build();
  private static final long TERM = 5;
  private static final ByteString PART =
      ByteString.copyFrom(
          new byte[(int) (RpcHandler.strideBytes(Runtime.getRuntime().maxMemory()) / 8)]);

  private final List<Object> calls = new CopyOnWriteArrayList<>();
  private final Semaphore disk = new Semaphore(1000);
  private LocalJournal journal;
  private SnapshotStore snapshots;
  private JournalStateMachine machine;
  private RpcHandler rpcHandler;
  private ReplicaFolder folder;

  @BeforeEach
  void open(@TempDir Path data) throws IOException {
    journal = Journals.open(data);
    folder = new ReplicaFolder(data);
    folder.join(new Membership("a", 1, ReplicaList.parse("a=h:1"), 0, true));
    Path log = Files.createDirectories(folder.root().resolve(ReplicaFolder.GROUP + "/current"));
    Files.writeString(log.resolve("raft-meta"), "term=" + TERM + "\nvotedFor=\n");
    snapshots = new SnapshotStore(folder, journal);
    machine = new JournalStateMachine(folder, snapshots, journal, null);
    Object ratis =
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {RaftServerProtocol.class},
            (self, method, arguments) -> {
              calls.add(arguments[0]);
              disk.acquire();
              return arguments[0] instanceof AppendEntriesRequestProto
                  ? AppendEntriesReplyProto.getDefaultInstance()
                  : InstallSnapshotReplyProto.getDefaultInstance();
            });
    rpcHandler =
        new RpcHandler(
            (RaftServerProtocol) ratis,
            folder,
            snapshots,
            machine,
            new ReplicaCapacities(folder, journal, machine),
            new ClientAddresses("a", () -> ReplicaList.parse("a=localhost:1")));
  }

  @AfterEach
  void close() {
    journal.close();
    folder.logSync().close();
  }

  private AppendEntriesReplyProto append(long index) throws IOException {
    AppendEntriesRequestProto.Builder request =
        AppendEntriesRequestProto.newBuilder().setServerRequest(TO_ME).setLeaderCommit(1000);
    request.getPreviousLogBuilder().setIndex(index - 1);
    request.addEntriesBuilder().setIndex(index).getStateMachineLogEntryBuilder().setLogData(PART);
    return (AppendEntriesReplyProto) call(RpcKind.APPEND, request.build());
  }

  private void installLastPiece() throws IOException {
    installLastPiece(TERM);
  }

  private MessageLite installLastPiece(long term) throws IOException {
    SnapshotChunkProto.Builder piece = SnapshotChunkProto.newBuilder().setRequestIndex(4);
    piece.setDone(true).addFileChunks(FileChunkProto.getDefaultInstance());
    InstallSnapshotRequestProto.Builder request = InstallSnapshotRequestProto.newBuilder();
    return call(
        RpcKind.SNAPSHOT,
        request.setLeaderTerm(term).setServerRequest(TO_ME).setSnapshotChunk(piece).build());
  }

  private MessageLite call(RpcKind kind, MessageLite request) throws IOException {
    return rpcHandler.answer(kind, new Decoder(request.toByteArray()));
  }

  @Test
  void anAppendThatIsTriedAgainDoesNotReachRatisWhileTheFirstIsBeingWritten() throws Exception {
    disk.drainPermits();
    FutureTask<AppendEntriesReplyProto> first = new FutureTask<>(() -> append(2));
    new Thread(first).start();
    await().until(disk::hasQueuedThreads);

    assertThatIOException().isThrownBy(() -> append(2)).withMessageContaining("its disk");

    assertThat(calls).hasSize(1);
    disk.release(2);
    assertThat(first.get().getResult()).isEqualTo(AppendResult.SUCCESS);
    assertThat(append(2).getResult()).isEqualTo(AppendResult.SUCCESS);
  }

  @Test
  void entriesArePutOffWhileTooManyWaitToBeApplied() throws IOException {
    long next = 1;
    while (next < 100 && append(next).getResult() == AppendResult.SUCCESS) {
      next++;
    }

    assertThat(next - 1).isEqualTo(2 * 8);
    assertThat(append(next).getNextIndex()).isEqualTo(next);
    assertThat(((AppendEntriesRequestProto) calls.get(calls.size() - 1)).getEntriesCount())
        .isZero();
    machine.notifyTermIndexUpdated(1, next / 2);
    assertThat(append(next).getResult()).isEqualTo(AppendResult.SUCCESS);
  }

  @Test
  void aSnapshotsLastBytesAreWrittenBeforeRatisHearsThatItIsWhole() throws IOException {
    installLastPiece();

    assertThat(calls)
        .map(each -> ((InstallSnapshotRequestProto) each).getSnapshotChunk())
        .map(each -> List.of(each.getRequestIndex(), each.getFileChunksCount(), each.getDone()))
        .containsExactly(List.of(4, 1, false), List.of(5, 0, true));
  }

  @Test
  void aPieceFromADeposedLeaderNeverReachesRatis() throws IOException {
    InstallSnapshotReplyProto reply = (InstallSnapshotReplyProto) installLastPiece(TERM - 1);
    assertThat(reply.getResult()).isEqualTo(InstallSnapshotResult.NOT_LEADER);
    assertThat(reply.getTerm()).isEqualTo(TERM);
    assertThat(calls).isEmpty();
  }

  @Test
  void aSnapshotWaitsUntilTheLastOneHasTakenEffect() throws IOException {
    snapshots.take(SnapshotStore.FOUNDING);

    assertThatIOException()
        .isThrownBy(() -> installLastPiece())
        .withMessageContaining("last snapshot");

    assertThat(calls).isEmpty();
  }
}
