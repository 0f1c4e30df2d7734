package io.weft.bench.frozen;

/**
 * One pass through the three phases. A rate is the messages a second that each of the first three
 * subscribers received, on average.
 *
 * @param four the rate with the fourth running
 * @param frozen the rate with the fourth stopped
 * @param three the rate with the fourth not subscribed
 * @param bytesOnDisk what the node had spilled to its file when the fourth was thawed
 * @param missedByFourth the messages that it then skipped
 * @param missedByOthers the messages that the first three skipped, in any phase
 */
public record Round(
    double four,
    double frozen,
    double three,
    long bytesOnDisk,
    long missedByFourth,
    long missedByOthers) {}
