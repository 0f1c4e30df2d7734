package io.weft.node.metric;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class JsonTest {
  public record Point(String name, long value, TimeUnit unit) {}

  @Test
  void itWritesEachKindOfValue() {
    Object all =
        Json.object(
            "numbers",
            List.of(1, Long.MIN_VALUE, 0.5, 1e300, Double.NaN),
            "record",
            new Point("p", 2, TimeUnit.DAYS),
            "bytes",
            new byte[] {1, 2, 3},
            "others",
            Arrays.asList(true, null, 'c', Map.of(), List.of()));

    assertThat(Json.line(all).replace('"', '\''))
        .isEqualTo(
            "{'numbers':[1,-9223372036854775808,0.5,1.0E300,'NaN'],"
                + "'record':{'name':'p','value':2,'unit':'days'},"
                + "'bytes':'AQID','others':[true,null,'c',{},[]]}");
  }

  @Test
  void noTextCanEndItsStringItsLineOrAScriptOrDriveATerminal() {
    String hidden = new String(new int[] {0x1b, 0x9b, 0x2028, 0x202e, 0xd800}, 0, 5);

    assertThat(Json.line("\"\\\n</script>é😀" + hidden).replace('\\', '/'))
        .isEqualTo("\"/\"///n/u003c/script>é😀/u001b/u009b/u2028/u202e/ud800\"");
  }

  @Test
  void itIndentsWhenAsked() {
    assertThat(Json.indented(Json.object("a", List.of(1, 2), "b", List.of())))
        .isEqualTo("{\n  \"a\": [\n    1,\n    2\n  ],\n  \"b\": []\n}");
  }
}
