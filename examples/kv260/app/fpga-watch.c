/* Prints the FPGA manager's state whenever it changes. */

#include <stdio.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	const char *path = argc > 1 ? argv[1] : "/sys/class/fpga_manager/fpga0/state";
	char last[64] = "", state[64];

	for (;;) {
		FILE *file = fopen(path, "r");

		if (!file) {
			perror(path);
			return 1;
		}
		if (fgets(state, sizeof state, file) && strcmp(state, last)) {
			printf("FPGA: %s", strcpy(last, state));
			fflush(stdout);
		}
		fclose(file);
		sleep(1);
	}
}
