// Just enough of Unity's and Mirror's names to compile the samples in docs/csharp.md, which checks
// their use of the recorder. It says nothing about how they behave in Unity.

namespace UnityEngine
{
    public struct Vector3 { public float x, y, z; }
    public struct Quaternion { public float x, y, z, w; }
    public class Transform { public Vector3 localPosition; public Quaternion localRotation; }
    public class MonoBehaviour { }
    public class DefaultExecutionOrder : System.Attribute { public DefaultExecutionOrder(int order) { } }
    public static class Application { public static string productName; }
    public static class Time { public static double unscaledTimeAsDouble; public static float unscaledDeltaTime; }
}

namespace Mirror
{
    using UnityEngine;

    public class NetworkConnection { public double remoteTimeStamp; }
    public static class NetworkClient { public static NetworkConnection connection; }
    public static class NetworkServer { public static bool active; }
    public interface NetworkMessage { }
    public struct TimeSnapshotMessage : NetworkMessage { }

    public static class NetworkDiagnostics
    {
        public struct MessageInfo { public NetworkMessage message; }
        public static event System.Action<MessageInfo> InMessageEvent { add { } remove { } }
    }

    public static class NetworkTime { public static double time; }

    public class NetworkTransformReliable : MonoBehaviour
    {
        public uint netId;
        public bool isOwned;
        public Transform target;
        protected double timeStampAdjustment, offset;
        public virtual void OnStartClient() { }
        public virtual void OnStopClient() { }
        protected virtual void OnServerToClientSync(Vector3? position, Quaternion? rotation, Vector3? scale) { }
    }
}
