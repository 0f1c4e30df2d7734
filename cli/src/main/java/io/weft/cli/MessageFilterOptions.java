package io.weft.cli;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that choose among a queue's messages. */
final class MessageFilterOptions {
  @Option(
      names = "--selector",
      paramLabel = "TEXT",
      converter = Converters.Selector.class,
      description = "Only messages of which this is true, as in \"region = 'west'\".")
  String selector = "";

  @Option(
      names = "--count",
      paramLabel = "N",
      converter = Converters.Count.class,
      description = "At most this many messages.")
  @Nullable Long count;

  long countOr(long otherwise) {
    return count == null ? otherwise : count;
  }

  /** How many more messages may be taken after so many; {@link Long#MAX_VALUE} for no limit. */
  long countAfter(long taken) {
    long most = countOr(Long.MAX_VALUE);
    return most == Long.MAX_VALUE ? most : most - taken;
  }
}
