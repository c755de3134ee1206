/* Plays the scripts of main.rs with the C recorder. It is compiled as C and as C++.
 * FROZEN: it is written against the release. Test new calls in a new driver. */
#define SNAPSCOPE_IMPLEMENTATION
#define SNAPSCOPE_TCP
#include "snapscope.h"

#include <inttypes.h>
#include <locale.h>
#include <poll.h>
#include <stdlib.h>

static char memory[8 << 20];
static snapscope recorder, *const r = &recorder;

/* A sink that takes a few bytes at a time, and sometimes none. */
static size_t trickle(void *calls, const char *bytes, size_t size) {
    size_t most = ++*(size_t *)calls % 7;
    return fwrite(bytes, 1, size < most ? size : most, stdout);
}

static void scenario(void) {
    const snapscope_header header = {"arena", "fixed", "y", "socket", 20, 60, 0.5};
    const double camera_pos[3] = {0, 1.5, -4}, camera_rot[4] = {0, 0, 0, 1};
    size_t calls = 0;
    snapscope_init(r, memory, sizeof memory, &header);
    snapscope_setting(r, 0, "delay", 0.1);
    snapscope_setting_flag(r, 0, "extrapolate", true);
    snapscope_setting_text(r, 0, "curve", "hermite");
    snapscope_spawn(r, 0.01, 7, "Zo\xc3\xab", "car", true);

    snapscope_begin_snapshot(r, 0.0731);
    snapscope_sent(r, 1766660000.123456);
    snapscope_seq(r, UINT64_MAX);
    snapscope_tick(r, 3);
    snapscope_stream(r, 2);
    snapscope_polled(r, 0.08);
    snapscope_bytes(r, 1200);
    snapscope_entity(r, 7);
    snapscope_pos(r, 1234.5, 0.1 + 0.2, -1e-9);
    snapscope_rot(r, 0, 0.6, 0, 0.8);
    snapscope_scale(r, 1, 2, 3);
    snapscope_vel(r, -4, 5, 6);
    snapscope_spin(r, 7, 8, 9);
    snapscope_teleport(r);
    snapscope_origin(r, 511.5);
    snapscope_parent(r, 8);
    snapscope_generation(r, 2);
    snapscope_entity(r, INT64_MIN);
    snapscope_flush(r, trickle, &calls);

    snapscope_begin_frame(r, 0.0833);
    snapscope_dt(r, 1.0 / 60);
    snapscope_clock(r, 511.96);
    snapscope_rate(r, 1.02);
    snapscope_buffered(r, 3);
    snapscope_delay(r, 0.1);
    snapscope_camera(r, camera_pos, camera_rot);
    snapscope_entity(r, 7);
    snapscope_pos(r, (double)0.2f, 0, 2);
    snapscope_rot(r, 0, 0, 0, 1);
    snapscope_scale(r, 1, 1, 1);
    snapscope_raw(r, 0.25, 0, 2);
    snapscope_clock(r, 511.9);
    snapscope_drawn_as(r, SNAPSCOPE_EXTRAPOLATED);
    snapscope_end(r);

    snapscope_mark(r, 0.1, "\"hitch\" \\ \n\t\x1b\xc2\x9b \xf0\x9f\x8e\xae \xff");
    snapscope_hold(r, 0.2, 7, true);
    snapscope_hold(r, 0.3, 7, false);
    snapscope_input(r, 0.4, 9, "fire");
    snapscope_correction(r, 0.5, 7, 4, 0.25);
    snapscope_rtt(r, 0.6, 0.045);
    snapscope_focus(r, 0.7, false);
    snapscope_despawn(r, 0.8, 7);
    snapscope_restart(r, -5, "next map");
    snapscope_begin_snapshot(r, -4);
    while (!snapscope_finish(r, trickle, &calls)) {}
}

static void numbers(void) {
    uint64_t bits;
    double number;
    snapscope_init(r, memory, sizeof memory, NULL);
    while (scanf("%" SCNx64, &bits) == 1) {
        memcpy(&number, &bits, sizeof number);
        snapscope_rtt(r, 0, number);
    }
    snapscope_save(r, snapscope_write_file, stdout);
}

static void snapshot(uint64_t seq, int entities) {
    snapscope_begin_snapshot(r, (double)seq + 0.5);
    snapscope_sent(r, (double)seq + (seq == 0 ? 0.25 : 0));
    snapscope_seq(r, seq);
    while (entities-- > 0) {
        snapscope_entity(r, entities);
        snapscope_pos(r, 1.0 / 3, 2.0 / 3, 4.0 / 3);
    }
    snapscope_end(r);
}

static void clip(void) {
    uint64_t seq;
    snapscope_init(r, memory, 64 << 10, NULL);
    snapscope_spawn(r, 0, 3, NULL, NULL, false);
    snapscope_setting(r, 0, "delay", 0.1);
    snapscope_begin_snapshot(r, 0);
    snapscope_sent(r, 99);
    snapscope_restart(r, 0, NULL);
    snapscope_spawn(r, 0, 1, NULL, NULL, false);
    snapscope_spawn(r, 0, 12, "kept", NULL, false);
    snapscope_hold(r, 0, 1, true);
    snapscope_despawn(r, 0, 1);
    snapscope_setting(r, 0, "delay", 0.2);
    for (seq = 0; seq < 2000; seq++) snapshot(seq, 1);
    snapshot(seq, 1000);
    snapscope_save(r, snapscope_write_file, stdout);
}

static void live(uint16_t port) {
    snapscope_tcp tcp;
    uint64_t seq;
    snapscope_init(r, memory, 64 << 10, NULL);
    snapscope_tcp_init(&tcp, NULL, port, "secret");
    while (!snapscope_tcp_flush(r, &tcp)) poll(NULL, 0, 1);
    for (seq = 0; seq < 10000; seq++) {
        if (seq == 9000) snapscope_setting(r, 9000, "midway", 1);
        snapshot(seq, 20);
        snapscope_tcp_flush(r, &tcp);
    }
    snapscope_mark(r, 10000, "end");
    puts("flooded");
    fflush(stdout);
    while (snapscope_tcp_flush(r, &tcp), !strchr(tcp.reply, '\n')) poll(NULL, 0, 1);
    snapscope_tcp_close(&tcp);
    printf("%" PRIu64 " %s", snapscope_dropped(r), tcp.reply);
}

/* A recorder that was never started ignores every call. */
static void switched_off(void) {
    const snapscope_write write_file = snapscope_write_file;
    const snapscope_mode modes[] = {SNAPSCOPE_INTERPOLATED, SNAPSCOPE_HELD, SNAPSCOPE_PREDICTED};
    if (SNAPSCOPE_PORT != 7467 || snapscope_init(r, memory, SNAPSCOPE_MIN_MEMORY - 1, NULL)) abort();
    snapshot(0, 3);
    snapscope_drawn_as(r, modes[0]);
    snapscope_mark(r, 0, "unheard");
    snapscope_flush(r, write_file, stdout);
    snapscope_save(r, snapscope_write_file, stdout);
}

int main(int argc, char **argv) {
    setlocale(LC_ALL, "");
    switched_off();
    if (argc == 3) live((uint16_t)atoi(argv[2]));
    else if (strcmp(argv[1], "scenario") == 0) scenario();
    else if (strcmp(argv[1], "numbers") == 0) numbers();
    else if (strcmp(argv[1], "clip") == 0) clip();
    else printf("%.1f", 0.5);
    return 0;
}
