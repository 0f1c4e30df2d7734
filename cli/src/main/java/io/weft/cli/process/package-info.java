/** What every program of the command line needs: its console, and the processes that it starts. */
@Internal
@NullMarked
package io.weft.cli.process;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
