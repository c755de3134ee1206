// Plays the scripts of main.rs with the C# recorder.
// FROZEN: it is written against the release. Test new calls in a new driver.

using System;
using System.IO;
using System.Threading;
using Snapscope;

static class Driver
{
    static void Main(string[] args)
    {
        if (args[0] == "scenario") Scenario();
        else if (args[0] == "numbers") Numbers();
        else if (args[0] == "clip") Clip();
        else if (args[0] == "live") Live(int.Parse(args[1]));
        else if (args[0] == "garbage") Garbage();
        else Console.Write(0.5);
    }

    static void Print(byte[] bytes) => Console.OpenStandardOutput().Write(bytes, 0, bytes.Length);

    static void Scenario()
    {
        var header = new Header
        {
            Game = "arena", Engine = "fixed", Up = "y", ArrivalTime = "socket",
            SendRate = 20, TickRate = 60, UnitsPerMetre = 0.5,
        };
        File.WriteAllText("session.ron", "an earlier capture");
        var r = new Recorder(header).ToFile("session.ron");
        r.Setting(0, "delay", 0.1);
        r.Setting(0, "extrapolate", true);
        r.Setting(0, "curve", "hermite");
        r.Spawn(0.01, 7, "Zo\u00eb", "car", owned: true);

        r.BeginSnapshot(0.0731, 1766660000.123456, ulong.MaxValue, tick: 3, stream: 2, polled: 0.08, bytes: 1200);
        r.State(7, new Vec(1234.5, 0.1 + 0.2, -1e-9), new Quat(0, 0.6, 0, 0.8), new Vec(1, 2, 3),
            new Vec(-4, 5, 6), new Vec(7, 8, 9), teleport: true, origin: 511.5, parent: 8u, generation: 2);
        r.State(long.MinValue);

        r.BeginFrame(0.0833, 1.0 / 60, 511.96, 1.02, 3, 0.1, new Vec(0, 1.5, -4), new Quat(0, 0, 0, 1));
        r.Drawn(7, new Vec(0.2f, 0, 2), new Quat(0, 0, 0, 1), new Vec(1, 1, 1), new Vec(0.25, 0, 2), 511.9,
            Mode.Extrapolated);
        r.End();

        r.Mark(0.1, "\"hitch\" \\ \n\t\u001b\u009b \U0001f3ae " + (char)0xd800);
        r.Hold(0.2, 7);
        r.Hold(0.3, 7, held: false);
        r.Input(0.4, 9, "fire");
        r.Correction(0.5, 7, 4, 0.25);
        r.Rtt(0.6, 0.045);
        r.Focus(0.7, false);
        r.Despawn(0.8, 7);
        r.Restart(-5, "next map");
        r.BeginSnapshot(-4);
        r.Dispose();
        if (File.ReadAllText("session.ron") == "an earlier capture") Print(File.ReadAllBytes("session-2.ron"));
    }

    static void Numbers()
    {
        var r = new Recorder();
        for (string line; (line = Console.ReadLine()) != null;)
            r.Rtt(0, BitConverter.Int64BitsToDouble(Convert.ToInt64(line, 16)));
        Print(r.Clip());
    }

    static void Snapshot(Recorder r, ulong seq, int entities)
    {
        r.BeginSnapshot(seq + 0.5, seq + (seq == 0 ? 0.25 : 0), seq);
        while (entities-- > 0) r.State(entities, new Vec(1.0 / 3, 2.0 / 3, 4.0 / 3));
        r.End();
    }

    static void Clip()
    {
        var r = new Recorder(memoryBytes: 64 << 10);
        r.Spawn(0, 3);
        r.Setting(0, "delay", 0.1);
        r.BeginSnapshot(0, 99);
        r.Restart(0);
        r.Spawn(0, 1);
        r.Spawn(0, 12, "kept");
        r.Hold(0, 1);
        r.Despawn(0, 1);
        r.Setting(0, "delay", 0.2);
        for (ulong seq = 0; seq < 2000; seq++) Snapshot(r, seq, 1);
        Snapshot(r, 2000, 1000);
        Print(r.Clip());
    }

    static void Live(int port)
    {
        var r = new Recorder(memoryBytes: 64 << 10);
        bool go = false;
        r.Tunable(0, "delay", 0.1, 0, 0.5, value => { });
        r.Tunable(0, "slots", 8, 1, 32, value => { }, integer: true);
        r.Tunable(0, "curve", "line", new[] { "line", "a \"b\" \u00e9" }, value => { });
        r.Tunable(0, "faulty", false, value => { throw new InvalidOperationException(); });
        r.Tunable(0, "go", false, value => go = value);
        r.Connect(port: port, token: "secret");
        for (; !go; Thread.Sleep(1)) r.ApplySettings(0);
        r.ApplySettings(0);
        for (ulong seq = 0; seq < 10000; seq++)
        {
            if (seq == 9000) r.Setting(9000, "midway", 1);
            Snapshot(r, seq, 20);
        }
        r.Mark(10000, "end");
        Console.WriteLine("flooded");
        while (r.LastError == null || !r.LastError.StartsWith("refused")) Thread.Sleep(1);
        Console.Write(r.Dropped + " " + r.LastError);
    }

    // Prints the bytes that the game's thread allocates over many frames, with a file being written.
    static void Garbage()
    {
        var r = new Recorder(memoryBytes: 1 << 20).ToFile("garbage.ron");
        Action<int> play = frames =>
        {
            for (int frame = 0; frame < frames; frame++)
            {
                r.ApplySettings(frame);
                r.Spawn(frame, "ball", "Zo\u00eb");
                Snapshot(r, (ulong)frame, 8);
                r.BeginFrame(frame / 60.0, dt: 1e-30, buffered: 2, cameraPos: new Vec(1, 2));
                r.Drawn("ball", new Vec(frame / 7f, 0), new Quat(0, 0, 0, 1), mode: Mode.Held);
                r.End();
            }
        };
        play(2000);
        long before = GC.GetAllocatedBytesForCurrentThread();
        play(2000);
        Console.Write(GC.GetAllocatedBytesForCurrentThread() - before);
    }
}
