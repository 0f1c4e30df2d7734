package io.weft.node.partition;

import io.weft.core.protocol.BranchId;
import io.weft.node.partition.TransactionId.Kind;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Names one partition's part in a transaction across several. The part is an XA branch, whose id
 * holds all of this, so that after a restart it still knows whom to ask for its outcome.
 *
 * @param coordinator the partition that decides
 * @param serial tells apart the parts of one transaction
 */
public record PartId(TransactionId transaction, int coordinator, int serial) {
  private static final int FORMAT = 0x57667450;
  private static final int GLOBAL_BYTES = 2 * Long.BYTES;
  private static final int BRANCH_BYTES = 1 + 2 * Integer.BYTES;
  private static final List<Kind> KINDS = List.of(Kind.values());

  /** Reads a branch's id, or returns null if that is an application's. */
  public static @Nullable PartId of(BranchId xid) {
    if (xid.format() != FORMAT
        || xid.global().length() != 2 * GLOBAL_BYTES
        || xid.branch().length() != 2 * BRANCH_BYTES) {
      return null;
    }
    ByteBuffer global = ByteBuffer.wrap(xid.getGlobalTransactionId());
    ByteBuffer branch = ByteBuffer.wrap(xid.getBranchQualifier());
    int kind = Byte.toUnsignedInt(branch.get());
    return kind >= KINDS.size()
        ? null
        : new PartId(
            new TransactionId(KINDS.get(kind), global.getLong(), global.getLong()),
            branch.getInt(),
            branch.getInt());
  }

  public Kind kind() {
    return transaction.kind();
  }

  public BranchId toBranchId() {
    ByteBuffer global =
        ByteBuffer.allocate(GLOBAL_BYTES)
            .putLong(transaction.origin())
            .putLong(transaction.number());
    ByteBuffer branch =
        ByteBuffer.allocate(BRANCH_BYTES)
            .put((byte) KINDS.indexOf(kind()))
            .putInt(coordinator)
            .putInt(serial);
    HexFormat hex = HexFormat.of();
    return new BranchId(FORMAT, hex.formatHex(global.array()), hex.formatHex(branch.array()));
  }
}
