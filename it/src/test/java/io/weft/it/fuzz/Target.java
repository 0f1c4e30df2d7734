package io.weft.it.fuzz;

import java.util.List;

/** One parser under test. It throws only for a bug, and keeps nothing from input to input. */
interface Target {
  /** Sound inputs to start from, made by Weft's own encoders. */
  List<byte[]> seeds() throws Exception;

  void run(byte[] input) throws Exception;
}
