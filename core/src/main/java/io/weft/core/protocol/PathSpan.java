package io.weft.core.protocol;

/**
 * The records that one end of a linked path holds as it leaves.
 *
 * @param acknowledged the mark before the first, up to which it knows all to be acknowledged
 * @param head the mark after the last
 */
public record PathSpan(long acknowledged, long head) {}
