/** A run's figures for people and programs: a table, JSON and a plot. */
@Internal
@NullMarked
package io.weft.bench.report;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
