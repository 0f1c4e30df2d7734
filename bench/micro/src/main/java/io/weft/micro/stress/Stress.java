package io.weft.micro.stress;

import java.util.stream.Stream;

/** Runs jcstress with few samples alive at once, since one may hold a link's memory. */
public final class Stress {
  private Stress() {}

  public static void main(String[] options) throws Exception {
    org.openjdk.jcstress.Main.main(
        Stream.concat(Stream.of("-strideSize", "16", "-strideCount", "8"), Stream.of(options))
            .toArray(String[]::new));
  }
}
