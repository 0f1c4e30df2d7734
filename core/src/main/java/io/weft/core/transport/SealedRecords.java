package io.weft.core.transport;

/**
 * A ring's newest bytes as a multicast notice carries them, encrypted and authenticated. Anyone on
 * the fabric can send such a notice.
 *
 * @param head the position at which the bytes end
 */
@SuppressWarnings("ArrayRecordComponent")
public record SealedRecords(long head, byte[] bytes) {}
