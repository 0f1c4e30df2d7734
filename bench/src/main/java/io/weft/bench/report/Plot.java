package io.weft.bench.report;

import io.weft.bench.measure.Figures.Point;
import io.weft.bench.report.Results.Result;
import java.math.BigDecimal;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Latency by percentile as one SVG, with a panel for each workload. Both axes are logarithmic. */
public final class Plot {
  private static final int WIDTH = 900;
  private static final int HEIGHT = 400;
  private static final int LEFT = 90;
  private static final int RIGHT = 740;
  private static final int TOP = 45;
  private static final int BOTTOM = 345;
  private static final List<String> PERCENTILES =
      List.of("0", "90", "99", "99.9", "99.99", "99.999");
  private static final List<String> COLOURS =
      List.of("#0072b2", "#009e73", "#d55e00", "#cc79a7", "#555555", "#e69f00", "#56b4e9");

  private final StringBuilder svg = new StringBuilder();

  /** A subject has one colour in all the panels. */
  private final Map<String, String> colours = new HashMap<>();

  private Plot() {}

  /** Empty if no latency was measured. */
  public static Optional<String> of(Results results) {
    Plot plot = new Plot();
    int panels = 0;
    for (List<Result> row : results.rows().values()) {
      List<Result> drawn = row.stream().filter(each -> !curve(each).isEmpty()).toList();
      if (!drawn.isEmpty()) {
        plot.add("<g transform='translate(0 %d)'>", HEIGHT * panels++);
        plot.panel(drawn);
        plot.add("</g>");
      }
    }
    String page =
        """
        <svg xmlns='http://www.w3.org/2000/svg' width='%1$s' height='%2$s' viewBox='0 0 %1$s %2$s'
            font-family='sans-serif' font-size='13'>
        <rect width='100%%' height='100%%' fill='white'/>
        %3$s</svg>
        """
            .formatted(WIDTH, HEIGHT * panels, plot.svg);
    return panels == 0 ? Optional.empty() : Optional.of(page);
  }

  private void panel(List<Result> row) {
    DoubleSummaryStatistics decades =
        row.stream()
            .flatMap(each -> curve(each).stream())
            .mapToDouble(Plot::decade)
            .summaryStatistics();
    int low = (int) Math.floor(decades.getMin());
    int high = (int) Math.floor(decades.getMax()) + 1;
    add("<text x='%d' y='28' font-size='16'>%s</text>", LEFT, escape(row.get(0).label().row()));
    grid(low, high);
    int legend = TOP + 10;
    for (Result result : row) {
      String subject = result.label().subject();
      colours.putIfAbsent(subject, COLOURS.get(colours.size() % COLOURS.size()));
      String dashes = result.label().role() == Label.Role.FLOOR ? "5 4" : "none";
      add(
          "<g fill='none' stroke='%s' stroke-width='2' stroke-dasharray='%s'>",
          colours.get(subject), dashes);
      add("<path d='M%d %dh24'/><polyline points='", RIGHT + 15, legend);
      for (Point point : curve(result)) {
        add("%.1f,%.1f", x(-Math.log10(1 - point.percentile() / 100)), y(decade(point), low, high));
      }
      add("'/></g><text x='%d' y='%d'>%s</text>", RIGHT + 45, legend + 4, escape(subject));
      legend += 22;
    }
  }

  private void grid(int low, int high) {
    for (int nines = 0; nines < PERCENTILES.size(); nines++) {
      add("<path d='M%.1f %dV%d' stroke='#ddd'/>", x(nines), TOP, BOTTOM);
      add(
          "<text x='%.1f' y='%d' text-anchor='middle'>%s%%</text>",
          x(nines), BOTTOM + 18, PERCENTILES.get(nines));
    }
    add(
        "<text x='%d' y='%d' text-anchor='middle'>percentile</text>",
        (LEFT + RIGHT) / 2, BOTTOM + 38);
    for (int decade = low; decade <= high; decade++) {
      double y = y(decade, low, high);
      String time =
          BigDecimal.ONE.scaleByPowerOfTen(decade < 3 ? decade : decade - 3).toPlainString()
              + (decade < 3 ? " &#181;s" : " ms");
      add("<path d='M%d %.1fH%d' stroke='#ddd'/>", LEFT, y, RIGHT);
      add("<text x='%d' y='%.1f' text-anchor='end'>%s</text>", LEFT - 8, y + 4, time);
    }
  }

  private static List<Point> curve(Result result) {
    return result.outcome().figures().curve();
  }

  /** A coarse clock can give zero, which has no logarithm. */
  private static double decade(Point point) {
    return Math.log10(Math.max(point.micros(), 0.01));
  }

  private static double x(double nines) {
    return LEFT + (RIGHT - LEFT) * nines / (PERCENTILES.size() - 1);
  }

  private static double y(double decade, int low, int high) {
    return BOTTOM - (BOTTOM - TOP) * (decade - low) / (high - low);
  }

  private static String escape(String text) {
    return text.replace("&", "&amp;").replace("<", "&lt;");
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation is not on the class path.
  private void add(String format, @Nullable Object... values) {
    svg.append(String.format(Locale.ROOT, format, values)).append('\n');
  }
}
