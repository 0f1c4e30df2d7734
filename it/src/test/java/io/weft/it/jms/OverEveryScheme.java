package io.weft.it.jms;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs a class's tests once for each scheme. */
@Tag("everyScheme")
@ParameterizedClass(name = "{0}")
@MethodSource("io.weft.it.Schemes#all")
abstract class OverEveryScheme extends JmsFixture {}
