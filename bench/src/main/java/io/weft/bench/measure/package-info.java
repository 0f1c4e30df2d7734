/** How anything is measured: a warm-up and rounds, in a process that reports its figures. */
@Internal
@NullMarked
package io.weft.bench.measure;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
