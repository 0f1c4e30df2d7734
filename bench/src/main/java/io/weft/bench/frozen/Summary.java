package io.weft.bench.frozen;

import io.weft.bench.measure.Spread;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;

/** A trial's figures as text: for each, the median over the rounds and then the range. */
public final class Summary {
  private Summary() {}

  public static List<String> lines(List<Round> rounds) {
    return List.of(
        line("four running (messages/s)", rounds, Round::four),
        line("fourth frozen (messages/s)", rounds, Round::frozen),
        line("three alone (messages/s)", rounds, Round::three),
        line("frozen / four running (%)", rounds, each -> 100 * each.frozen() / each.four()),
        line("frozen / three alone (%)", rounds, each -> 100 * each.frozen() / each.three()),
        line("spilled to disk (MiB)", rounds, each -> each.bytesOnDisk() / 0x1p20),
        line("missed by the fourth", rounds, each -> (double) each.missedByFourth()),
        line("missed by the others", rounds, each -> (double) each.missedByOthers()));
  }

  private static String line(String title, List<Round> rounds, ToDoubleFunction<Round> figure) {
    Spread spread = Spread.of(rounds.stream().mapToDouble(figure).boxed().toList());
    return String.format(
        Locale.ROOT,
        "  %-28s%,12.0f  (%,.0f to %,.0f)",
        title,
        spread.median(),
        spread.least(),
        spread.most());
  }
}
